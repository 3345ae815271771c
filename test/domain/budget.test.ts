import { expect, test } from '@jest/globals';
import { overBudget } from '../../src/domain/budget.js';
import { Limits } from '../../src/domain/settings/limits.js';

const limits = Limits.parse({});

test('budgets leave cached tokens aside', () => {
  const usage = (inputTokens, cachedTokens = 0) => ({ inputTokens, cachedTokens, outputTokens: 0 });
  expect(overBudget(usage(30e6, 11e6), usage(1e9), limits)).toBeUndefined();
  expect(overBudget(usage(20e6), usage(0), limits)).toMatch(/maxTokensPerTicket/);
  expect(overBudget(usage(0), usage(5), { ...limits, maxTokensPerDay: 5 })).toMatch(/maxTokensPerDay/);
});
