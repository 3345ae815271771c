import { expect, test } from '@jest/globals';
import { addTicket, startApi } from './backend.js';

test('a refused host is listed with its Ticket until it is allowed, which keeps every other setting', async () => {
  const { get, call, store } = await startApi();
  const [id, other] = [await addTicket(store), await addTicket(store)];
  for (const host of ['a.test:443', '[fc00::1]:80']) await store.status.addRefusedHost(id, host);
  const refused = async (ticket) => (await get(`tickets/${ticket}/refused-hosts`)).hosts.map(({ host }) => host).sort();
  expect([await refused(id), await refused(other)]).toEqual([['[fc00::1]:80', 'a.test:443'], []]);

  await call('PUT', 'settings/executor', { value: { maxWorkers: 7, allowedHosts: ['kept.test'] }, revision: 0 });
  await Promise.all(['a.test:443', 'b.test', 'b.test'].map((host) => call('POST', 'allowed-hosts', { host })));
  const { maxWorkers, allowedHosts } = await store.settings.get('executor');
  expect([maxWorkers, allowedHosts.toSorted()]).toEqual([7, ['a.test:443', 'b.test', 'kept.test']]);
  expect(await refused(id)).toEqual(['[fc00::1]:80']);
  expect((await call('POST', 'allowed-hosts', { host: 'a b' })).status).toBe(400);
  expect((await call('GET', 'tickets/99/refused-hosts')).status).toBe(404);
});
