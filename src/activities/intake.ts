import type { Control } from '../ports/control.js';
import type { Intake } from '../ports/source.js';
import type { Store } from '../store/store.js';

export function createIntake(store: Store, control: Pick<Control, 'news'>): Intake {
  return {
    async add(triggers) {
      await store.triggers.add(triggers);
      // Also for repeats: the attempt that stored them may have died before it told the router.
      if (triggers.length && (await store.triggers.waitingLanes([])).length) await control.news();
    },
    find: (id) => store.triggers.get(id),
    isOwn: (thread, messageId) => store.posts.has(thread, messageId),
    followed: (repository) => store.subscriptions.followed(repository),
    repositories: () => store.stats.repositories(),
    cursor: (key) => store.marks.get(`cursor:${key}`),
    saveCursor: (key, value) => store.marks.set(`cursor:${key}`, value),
    cursorKeys: async (prefix) => (await store.marks.under(`cursor:${prefix}`)).map(({ name }) => prefix + name),
    report: (status) => store.status.setFeed(status),
  };
}
