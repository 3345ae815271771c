import { afterEach } from '@jest/globals';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { Trigger } from '../../../src/domain/trigger/trigger.js';
import { createFeishu } from '../../../src/plugins/feishu/feishu.js';
import { chatSettings } from '../../../src/ports/chat/settings.js';
import { FeishuStandIn, TEAM } from '../../support/feishu.js';
import { until } from '../../support/until.js';

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** The Source, between the stand-in and an intake in memory. */
export async function rig(config = {}, env = {}) {
  const feishu = await FeishuStandIn.start();
  cleanups.push(() => feishu.close());
  const [stored, cursors] = [new Map(), new Map()];
  const state = {
    settings: chatSettings().parse({ config: { chats: [{ chatId: TEAM }], ...config } }),
    statuses: [],
    logged: [],
    own: [],
    followed: [],
    secrets: new Secrets(),
  };
  const intake = {
    add: async (triggers) => {
      for (const trigger of triggers) if (!stored.has(trigger.id)) stored.set(trigger.id, Trigger.parse(trigger));
    },
    find: async (id) => stored.get(id),
    isOwn: async (_thread, id) => state.own.includes(id),
    followed: async (_, among) =>
      state.followed.filter((thread) => among?.includes(thread) ?? true).map((thread) => ({ thread })),
    cursor: async (key) => structuredClone(cursors.get(key)),
    saveCursor: async (key, value) => void cursors.set(key, structuredClone(value)),
    report: async (status) => void state.statuses.push(status),
  };
  const write = (...parts) => state.logged.push(parts);
  const create = () =>
    createFeishu({
      env: { ...feishu.env, ...env },
      settings: async () => state.settings,
      repository: async (listed) => listed || 'acme/widgets',
      intake,
      secrets: state.secrets,
      log: { debug: write, info: write, warn: write, error: write },
    });

  /** Starts a new Source listening, as a restart does. */
  function begin() {
    const controller = new AbortController();
    const ended = create().listen(controller.signal);
    const stop = () => (controller.abort(), ended);
    cleanups.push(() => stop().catch(() => {}));
    return { ended, stop };
  }

  /** Resolves once it has connected and caught up, with the function that stops it. */
  async function listen() {
    state.statuses.length = 0;
    const { stop } = begin();
    await until('a status', () => state.statuses.length);
    return () => stop().then(() => until('the connection is closed', () => !feishu.connected));
  }

  return Object.assign(state, {
    feishu,
    intake,
    source: create(),
    begin,
    listen,
    findTrigger: (message) => stored.get(`feishu:${message.message_id}`),
    texts: () => [...stored.values()].map(({ text }) => text),
  });
}

export const threadName = (message) => `feishu:${message.chat_id}/${message.message_id}`;
