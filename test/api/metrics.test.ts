import { expect, test } from '@jest/globals';
import { formatUsage } from '../../src/domain/usage/cost.js';
import { createMetrics } from '../../src/api/metrics.js';
import { addTicket, openApi } from './backend.js';

test('the API, the metrics and the command line show a cost beside the cached share, until a call has no price', async () => {
  const { get, store } = await openApi();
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
