import { expect, test } from '@jest/globals';
import { Limits } from '../../src/domain/settings/limits.js';
import { findBudgetProblem } from '../../src/domain/usage/budget.js';

const limits = Limits.parse({});

const spent = (tokens, dollars = 0) => ({ tokens, dollars });

test.each([
  [spent(19e6, 1e6), spent(1e9, 1e6), {}, undefined],
  [spent(20e6), spent(0), {}, 'maxTokensPerTicket'],
  [undefined, spent(5), { maxTokensPerDay: 5 }, 'maxTokensPerDay'],
  [spent(0, 4.99), spent(0, 9.99), { maxCostPerTicket: 5, maxCostPerDay: 10 }, undefined],
  [spent(0, 5), spent(0, 5), { maxCostPerTicket: 5 }, 'maxCostPerTicket'],
  [undefined, spent(0, 10), { maxCostPerTicket: 5 }, undefined],
  [undefined, spent(0, 10), { maxCostPerDay: 10 }, 'maxCostPerDay'],
])('with %j for the Ticket and %j today, %j names %s', (ticket, today, set, setting) => {
  expect(findBudgetProblem(ticket, today, { ...limits, ...set })?.match(/max\w+/)[0]).toBe(setting);
});
