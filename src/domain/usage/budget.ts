import type { Limits } from '../settings/limits.js';
import { formatCost } from './cost.js';

/** What counts against a budget. */
export interface Spent {
  /** Without cached tokens. */
  tokens: number;
  /** Only of the calls whose cost is known. */
  dollars: number;
}

/** Why no more may be spent, if that is so. A call that belongs to no Ticket is bound by the day's budget alone. */
export function findBudgetProblem(ticket: Spent | undefined, today: Spent, limits: Limits): string | undefined {
  const ticketOver = (budget: string, setting: string) =>
    `This Ticket has used its budget of ${budget}. An operator can raise ${setting}.`;
  const dayOver = (budget: string, setting: string) =>
    `Today’s budget of ${budget} is used. Wait for tomorrow (UTC), or an operator can raise ${setting}.`;
  const { maxTokensPerTicket, maxCostPerTicket, maxTokensPerDay, maxCostPerDay } = limits;
  if (ticket && ticket.tokens >= maxTokensPerTicket)
    return ticketOver(`${maxTokensPerTicket} tokens`, 'maxTokensPerTicket');
  if (ticket && ticket.dollars >= (maxCostPerTicket ?? Infinity))
    return ticketOver(formatCost(maxCostPerTicket), 'maxCostPerTicket');
  if (today.tokens >= (maxTokensPerDay ?? Infinity)) return dayOver(`${maxTokensPerDay} tokens`, 'maxTokensPerDay');
  if (today.dollars >= (maxCostPerDay ?? Infinity)) return dayOver(formatCost(maxCostPerDay), 'maxCostPerDay');
  return undefined;
}
