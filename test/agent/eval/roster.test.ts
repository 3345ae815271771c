import { expect, test } from '@jest/globals';
import { Roster } from '../../../src/agent/eval/roster.js';
import { storeDecision } from '../../../src/agent/eval/store-decision.js';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { addTicket } from '../../store/engines.js';
import { openStore } from '../../support/store.js';
import { message, THREAD } from '../../support/triggers.js';

const PEOPLE = ['allowed', 'writer', 'reader'];
const messageOf = (id) => message({ id, sender: { id, login: id, bot: false } });

async function partsWith(followUps) {
  const store = await openStore({ file: ':memory:' }, new Secrets());
  await store.settings.save('policy', { sources: { github: { allowed: [{ id: 'allowed' }], followUps } } }, 0);
  const source = {
    name: 'github',
    identify: async (login) => login,
    members: async (_, id) => [id],
    canWrite: async (_, { id }) => id === 'writer',
  };
  return { store, sources: [source] };
}

test.each([
  [undefined, ['allowed', 'writer']],
  [null, ['allowed', 'writer']],
  ['allowed', ['allowed']],
  ['anyone', ['allowed', 'writer', 'reader']],
])('with followUps stored as %s, a Ticket is steered by %j', async (followUps, expected) => {
  const services = await partsWith(followUps);
  const roster = await Roster.load(services);
  const trusted = [];
  for (const id of PEOPLE) if (await roster.trusts(messageOf(id))) trusted.push(id);
  await services.store.close();
  expect(trusted).toEqual(expected);
});

test('a request that is attached wakes its Ticket only if followUps lets its sender', async () => {
  const services = await partsWith('writers');
  const ticket = await addTicket(services.store, 'live');
  for (const id of PEOPLE) {
    await storeDecision(services, {
      candidate: { key: id, thread: THREAD, triggers: [id], strength: 'explicit', purpose: 'start' },
      checked: { decision: 'attach', tickets: [ticket], wouldAccept: false, reason: '', rules: [] },
      request: messageOf(id),
      strength: 'explicit',
      policyVersion: 1,
    });
  }
  const inputs = await services.store.subscriptions.deliveries(ticket, PEOPLE);
  await services.store.close();
  expect(inputs).toMatchObject([{ kind: 'person' }, { kind: 'person' }, { kind: 'context', trusted: false }]);
});
