import { expect, test } from '@jest/globals';
import { Roster } from '../../src/agent/eval/roster.js';
import { Secrets } from '../../src/domain/text/secrets.js';
import { message } from '../support/triggers.js';
import { openStore } from '../support/store.js';

test.each([
  [undefined, ['allowed', 'writer']],
  [null, ['allowed', 'writer']],
  ['allowed', ['allowed']],
  ['anyone', ['allowed', 'writer', 'reader']],
])('with followUps stored as %s, a Ticket is steered by %j', async (followUps, expected) => {
  const store = await openStore({ file: ':memory:' }, new Secrets());
  await store.settings.save('policy', { sources: { github: { allowed: [{ id: 'allowed' }], followUps } } }, 0);
  const source = {
    name: 'github',
    identify: async (login) => login,
    members: async (_, id) => [id],
    canWrite: async (_, { id }) => id === 'writer',
  };
  const roster = await Roster.today({ store, sources: [source] });
  const trusted = [];
  for (const id of ['allowed', 'writer', 'reader']) {
    if (await roster.trusts(message({ sender: { id, login: id, bot: false } }))) trusted.push(id);
  }
  await store.close();
  expect(trusted).toEqual(expected);
});
