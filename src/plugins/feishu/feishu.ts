import type { Secrets } from '../../domain/text/secrets.js';
import { sourceOf } from '../../domain/trigger/thread.js';
import type { Source } from '../../ports/source.js';
import { Api } from './api.js';
import { appOf } from './app.js';
import { check } from './check.js';
import { history, images } from './history.js';
import { listen } from './listen.js';
import { placeOfThread } from './message.js';
import type { Services } from './services.js';
import { People } from './people.js';
import { findSent, react, send } from './send.js';
import { Threads } from './threads.js';

type Options = Pick<Services, 'settings' | 'repository' | 'intake' | 'log'> & {
  env: NodeJS.ProcessEnv;
  secrets: Secrets;
};

/** Feishu and Lark. The SDK is large, so this file is imported only where `FEISHU_APP_ID` is set. */
export function createFeishu({ env, secrets, ...given }: Options): Source {
  const api = new Api(appOf(env, secrets, given.log), secrets);
  const people = new People(api);
  const services: Services = { ...given, api, people, threads: new Threads(given.intake) };
  return {
    name: 'feishu',
    maxWords: 100,
    check: () => check(services),
    listen: (signal) => listen(services, signal),
    history: (thread, latest) => history(services, thread, latest),
    images: (trigger) => images(services, trigger),
    detail: async () => undefined,
    acknowledge: (trigger) => react(services, trigger),
    send: (post, signal) => send(services, post, signal),
    findSent: (post, since) => findSent(services, post, since),
    identify: async (entry) => people.identify(entry),
    members: (_entry, id) => people.members(id),
    // Nothing ties a Feishu account to one on GitHub.
    canWrite: async () => false,
    async variables({ thread }): Promise<Record<string, string>> {
      if (sourceOf(thread) !== 'feishu') return {};
      const [bot] = await people.agent();
      return { DSH_SUPERAGENT_FEISHU_BOT: bot, DSH_SUPERAGENT_FEISHU_CHAT: placeOfThread(thread).chat };
    },
  };
}
