import { expect, test } from '@jest/globals';
import { askOnce } from '../../../src/agent/model/ask.js';
import { checkModels } from '../../../src/agent/model/check.js';
import { OverBudget } from '../../../src/agent/model/errors.js';
import { findCost } from '../../../src/agent/model/price.js';
import { formatCost } from '../../../src/domain/usage/cost.js';
import { report } from '../../support/model.js';
import { never } from '../../workspace/site.js';
import { Rig } from '../rig.js';
import { counted, OK, startProvider } from './provider.js';

const TOKENS = { prompt_tokens: 100_000, completion_tokens: 10_000, prompt_tokens_details: { cached_tokens: 60_000 } };
const priced = (price, model = 'worker-model') => ({ model, prices: { [model]: price } });
const PRICE = { input: 10, output: 100 };

test.each([
  ['the provider’s figure before all', { cost: 0.25 }, priced(PRICE), 0.25],
  ['the provider’s 0', { cost: 0 }, priced(PRICE), 0],
  [
    'a gateway’s fee and its provider’s charge',
    { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
    {},
    5.25,
  ],
  ['the setting, with cached input at full price', {}, priced(PRICE), 2],
  ['the setting, with a price for cached input', {}, priced({ ...PRICE, cachedInput: 0 }), 1.4],
  ['the setting, with thinking that only the total counts', { total_tokens: 120_000 }, priced(PRICE), 3],
  ['the setting before the list', {}, priced(PRICE, 'gpt-4.1'), 2],
  ['the list, for a maker’s model behind a gateway', {}, { model: 'openai/gpt-4.1' }, 0.19],
  ['unknown for a model that anyone can host', {}, { model: 'deepseek-r1:7b' }, null],
])('a call’s cost is %s', async (_, usage, settings, cost) => {
  const provider = await startProvider([...OK, counted({ ...TOKENS, ...usage })], settings);
  expect((await provider.ask()).usage.cost).toEqual(cost && expect.closeTo(cost));
});

test('the list goes by the provider’s address, and prices cache writes', async () => {
  const usage = { inputTokens: 100_000, cachedTokens: 0, cacheWriteTokens: 100_000, outputTokens: 0 };
  const client = { address: 'https://openrouter.ai/api/v1', traits: () => ({ makersPrice: false }) };
  const at = (model) => findCost({ client, model }, usage);
  expect([await at('anthropic/claude-sonnet-4.5'), await at('nobody/knows')]).toEqual([expect.closeTo(0.375), null]);
});

test('a cost is never shown as nothing unless it is', () => {
  expect([null, 0, 0.00042, 1234.5].map(formatCost)).toEqual(['unknown', '$0.00', '$0.00042', '$1,234.50']);
});

test('a spent budget refuses the next call before it is made, and still gives a stored answer', async () => {
  const rig = await Rig.start({ settings: { ...priced({ input: 0, output: 100_000 }), maxCostPerTicket: 3 } });
  await rig.ask(Array(3).fill(report('progress')));
  // What has no known cost leaves the total unknown, and does not lift the budget.
  await rig.store.usage.add({ inputTokens: 1, cachedTokens: 0, outputTokens: 0 }, rig.ticket);
  await rig.run(2);
  await expect(rig.answerStep()).rejects.toThrow(/budget of \$3\.00.*maxCostPerTicket/);
  expect((await rig.restart().answerStep(rig.ref(1))).calls).toHaveLength(1);
  expect([rig.model.requests.length, (await rig.store.tickets.get(rig.ticket)).usage.cost]).toEqual([2, null]);
});

test.each([{ maxCostPerDay: 2 }, { maxTokensPerDay: 50_000 }])(
  '%j binds the router, cached tokens aside',
  async (budget) => {
    const provider = await startProvider([...OK, counted(TOKENS)], { ...priced(PRICE), ...budget });
    const errand = () => askOnce(provider.services, 'eval', { system: '', text: 'Judge.', tools: [] }, never);
    await provider.store.usage.add({ inputTokens: 1e6, cachedTokens: 1e6, outputTokens: 0, cost: 0 });
    await errand();
    await expect(errand()).rejects.toThrow(OverBudget);
    expect(provider.bodies).toHaveLength(1);
  },
);

test('a budget in money needs a price, which setup finds out with one request', async () => {
  const provider = await startProvider([...OK, counted(TOKENS)], { maxCostPerDay: 100 });
  for (const _ of [1, 2]) expect(await checkModels(provider.services)).toMatchObject({ code: 'noPrice' });
  await expect(provider.ask()).rejects.toMatchObject({ code: 'noPrice' });
  expect(provider.bodies).toHaveLength(1);
  await provider.configure('executor', priced(PRICE));
  expect(await checkModels(provider.services)).toBeNull();
});

test('a provider that names its cost needs no price', async () => {
  const provider = await startProvider([...OK, counted({ ...TOKENS, cost: 0.5 })], { maxCostPerTicket: 100 });
  expect([await checkModels(provider.services), (await provider.ask()).usage.cost]).toEqual([null, 0.5]);
});
