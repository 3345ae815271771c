import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../src/domain/errors.js';
import { findAddressee } from '../../../src/domain/trigger/mention.js';
import type { Message } from '../../../src/domain/trigger/trigger.js';
import type { PluginContext } from '../../../src/ports/plugin.js';
import { SignInError } from '../../../src/ports/sign-in.js';
import type { Source } from '../../../src/ports/source.js';
import { AGENT, type Folder, type Records } from './folder.js';
import type { Settings } from './plugin.js';

function toTrigger({ id, repository, number, author, text, at }: Records['messages']): Message {
  return {
    id: `example:${id}`,
    kind: 'comment',
    thread: `${repository}#${number}`,
    repository,
    scope: 'notes',
    observed: false,
    sender: { id: author, login: author, bot: author === AGENT },
    addressee: findAddressee(text, AGENT),
    text,
    url: '',
    at,
  };
}

export function createSource(folder: Folder, { intake, settings }: PluginContext<Settings>): Source {
  /** The cursor is the number of messages that have been read. */
  async function poll(repository: string): Promise<void> {
    const messages = await folder.read('messages');
    const unread = messages.slice(Number((await intake.cursor('example')) ?? messages.length));
    await intake.add(unread.filter((each) => each.repository === repository && each.author !== AGENT).map(toTrigger));
    await intake.saveCursor('example', messages.length);
  }

  return {
    name: 'example',
    async check() {
      try {
        const { length } = await folder.read('messages');
        // Messages from before the first start are not requests. Those after this check are.
        if ((await intake.cursor('example')) === undefined) await intake.saveCursor('example', length);
        return null;
      } catch (error) {
        const code = error instanceof SignInError ? error.code : 'unreachable';
        return { place: 'example', code, values: {}, detail: messageOf(error) };
      }
    },
    async listen(signal) {
      while (!signal.aborted) {
        const { enabled, config } = await settings();
        const feed = { source: 'example', feed: config.repository };
        if (enabled) {
          await poll(config.repository).then(
            () => intake.report({ ...feed, state: 'running', lastPollAt: new Date().toISOString() }),
            (error) => intake.report({ ...feed, state: 'error', detail: messageOf(error) }),
          );
        }
        await sleep(config.pollSeconds * 1000, undefined, { signal }).catch(() => {});
      }
    },
    async history(thread, latest = 20) {
      const all = (await folder.read('messages')).map(toTrigger).filter((each) => each.thread === thread);
      const shown = all.filter((_, index) => index === 0 || index >= all.length - latest);
      const messages = shown.map(({ id, sender, text, at }) => ({ id, sender, text, at, own: sender.id === AGENT }));
      return { title: thread, url: '', messages, omitted: all.length - shown.length };
    },
    async send({ key, thread, text }, signal) {
      const [repository = '', number] = thread.split('#');
      await folder.requireIssue(repository, Number(number));
      const signed = `${text}\n\n${(await settings()).config.signature}`;
      const message = { id: randomUUID(), repository, number: Number(number), author: AGENT, text: signed, key };
      signal.throwIfAborted();
      await folder.append('messages', { ...message, at: new Date().toISOString() });
      return message.id;
    },
    findSent: async ({ key }) => (await folder.read('messages')).find((each) => each.key === key)?.id,
    identify: async (entry) => entry,
    members: async (_entry, id) => [id],
    canWrite: async () => false,
    detail: async () => undefined,
    acknowledge: async () => {},
    variables: async () => ({}),
  };
}
