import { setCurrentDetails, upsertSearchAttributes } from '@temporalio/workflow';
import type { TicketHeading } from '../../activities/tickets.js';
import type { TicketState } from '../../domain/ticket/state.js';
import { SEARCH_ATTRIBUTES } from '../messages.js';

/** Temporal's UI renders details as Markdown. */
function literal(text: string): string {
  return `\`${text.replaceAll('`', "'")}\``;
}

/** What Temporal's UI lists and shows of a Ticket. */
export function show(
  { title, repository, thread, requester }: TicketHeading,
  { stage, outcome, pulls }: TicketState,
): void {
  upsertSearchAttributes([
    { key: SEARCH_ATTRIBUTES.repository, value: repository },
    { key: SEARCH_ATTRIBUTES.thread, value: thread },
    { key: SEARCH_ATTRIBUTES.requester, value: requester },
    { key: SEARCH_ATTRIBUTES.stage, value: stage },
  ]);
  const lines = [
    `**${stage}${outcome ? `: ${outcome}` : ''}** · ${literal(title)}`,
    `Asked by ${literal(requester)} on ${literal(thread)}`,
    ...pulls.map(
      ({ number, state, reviewRounds }) => `Pull request #${number}: ${state}, ${reviewRounds} automated review rounds`,
    ),
  ];
  setCurrentDetails(lines.join('\n\n'));
}
