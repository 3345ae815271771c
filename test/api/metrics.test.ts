import { expect, test } from '@jest/globals';
import { createMetrics } from '../../src/api/metrics.js';
import { formatUsage } from '../../src/domain/usage/cost.js';
import { addTicket, startApi } from './backend.js';

test('the API, the metrics and the command line show a cost beside the cached share, until a call has no price', async () => {
  const { get, store } = await startApi();
  const id = await addTicket(store);
  const metrics = createMetrics(async () => '', store);
  async function shown() {
    const { usage } = await get(`tickets/${id}`);
    const gauges = (await metrics()).match(/(?<=^superagent_(cost_today_dollars|cached_today_ratio) ).*/gm);
    return [usage.cost, (await get('stats')).total.cost, gauges.map(Number), formatUsage(usage)];
  }
  await store.usage.add({ inputTokens: 100, cachedTokens: 75, outputTokens: 2, cost: 1.5 }, id);
  expect(await shown()).toEqual([1.5, 1.5, [1.5, 0.75], '100 tokens in (75% cached), 2 out, cost $1.50']);
  await store.usage.add({ inputTokens: 50, cachedTokens: 0, outputTokens: 0, cost: null }, id);
  expect(await shown()).toEqual([null, null, [NaN, 0.5], '150 tokens in (50% cached), 2 out, cost unknown']);
});

test('health and the metrics name a host that is locked out or runs another build, and posts that wait', async () => {
  const { get, store } = await startApi({ env: { SUPERAGENT_SANDBOX: 'off' } });
  await store.install.set('setupProblem', null);
  await store.install.set('leader', { taskQueue: 'new', at: Date.now(), since: Date.now() });
  const refused = { place: 'github', code: 'tokenRefused', values: {}, detail: 'Bad credentials.' };
  for (const host of [{ queue: 'well' }, { queue: 'old', code: 'old' }, { queue: 'locked', access: refused }])
    await store.status.setHost({ code: 'new', access: null, sandbox: null, disk: null, ...host });
  await store.waitingPosts.set('post:1:1', { thread: 'github:a/b#1', why: '502', until: Date.now() + 60_000 });

  expect((await get('state')).health).toMatchObject({
    github: { state: 'error', code: 'tokenRefused' },
    sandbox: { code: 'hostOutdated', detail: expect.stringMatching(/^old runs/) },
  });
  const metrics = await createMetrics(async () => '', store)();
  expect(metrics.match(/(?<=^superagent_)(host_unfit|posts_waiting).*/gm).sort()).toEqual([
    'host_unfit{queue="locked"} 1',
    'host_unfit{queue="old"} 1',
    'posts_waiting 1',
  ]);
});
