import type { Control } from '../ports/control.js';
import type { Intake } from '../ports/source.js';
import type { Store } from '../store/store.js';

export function createIntake(store: Store, control: Pick<Control, 'notifyRouter'>): Intake {
  return {
    async add(triggers) {
      await store.triggers.add(triggers);
      await store.pulls.recordStates(triggers);
      // Signal for Triggers that were stored already, too: that attempt may have died before it signalled.
      if (triggers.length && (await store.triggers.waitingLanes([])).length) await control.notifyRouter();
    },
    find: (id) => store.triggers.get(id),
    isOwn: (thread, messageId) => store.posts.has(thread, messageId),
    followed: (repository, among) => store.subscriptions.followed(repository, among),
    repositories: () => store.stats.repositories(),
    cursor: <Value>(key: string) => store.cursors.get(key) as Promise<Value | undefined>,
    saveCursor: (key, value) => store.cursors.set(key, value),
    cursorKeys: async (prefix) => (await store.cursors.list(prefix)).map(({ key }) => key),
    report: (status) => store.feeds.set(`${status.source}:${status.feed}`, status),
  };
}
