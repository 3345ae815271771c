import { findBudgetProblem } from '../../domain/usage/budget.js';
import type { ModelServices } from './endpoint.js';
import { OverBudget } from './errors.js';

/** Throws `OverBudget` if the day's budget is spent, or that of `ticket`. */
export async function checkBudget({ store }: ModelServices, ticket?: number): Promise<void> {
  const [own, today, limits] = await Promise.all([
    ticket === undefined ? undefined : store.usage.spentOn(ticket),
    store.usage.spentToday(),
    store.settings.get('executor'),
  ]);
  const problem = findBudgetProblem(own, today, limits);
  if (problem) throw new OverBudget(problem);
}
