import { BLOCKS } from './store.js';

export const THREAD = 'github:acme/widgets#1';

export function message(fields = {}) {
  return {
    kind: 'comment',
    id: 'm1',
    thread: THREAD,
    repository: 'acme/widgets',
    scope: 'comments',
    observed: false,
    sender: { id: '1', login: 'octocat', bot: false },
    text: 'Please fix it.',
    url: 'http://127.0.0.1/acme/widgets/issues/1',
    at: '2026-01-01T00:00:00Z',
    addressee: 'nobody',
    ...fields,
  };
}

export function policy({ mode = 'observe', admission = {} } = {}) {
  return { version: 1, mode, ...BLOCKS.policy.parse({ sources: { github: { admission } } }) };
}

const nobody = { bot: false, allowed: false, listedBot: false, reviewer: false };

export const SENDERS = {
  allowed: { ...nobody, allowed: true },
  stranger: nobody,
  listedBot: { ...nobody, bot: true, listedBot: true },
  otherBot: { ...nobody, bot: true },
  allowedBot: { ...nobody, bot: true, allowed: true },
  reviewer: { ...nobody, reviewer: true },
};
