import type { Limits } from './settings/limits.js';
import type { Usage } from './transcript.js';

/** Why no more may be spent, if that is so. A call that belongs to no Ticket is bound by the day's budget alone. */
export function overBudget(ticket: Usage | undefined, today: Usage, limits: Limits): string | undefined {
  const spent = (usage: Usage) => usage.inputTokens - usage.cachedTokens + usage.outputTokens;
  if (ticket && spent(ticket) >= limits.maxTokensPerTicket) {
    return `This Ticket has used its budget of ${limits.maxTokensPerTicket} tokens. An operator can raise maxTokensPerTicket.`;
  }
  if (limits.maxTokensPerDay !== null && spent(today) >= limits.maxTokensPerDay) {
    return `Today’s budget of ${limits.maxTokensPerDay} tokens is used. Wait for tomorrow (UTC), or an operator can raise maxTokensPerDay.`;
  }
  return undefined;
}
