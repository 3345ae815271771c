import { setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { TicketInfo } from '../../activities/tickets.js';
import type { TicketState } from '../../domain/ticket/state.js';
import { SEARCH_ATTRIBUTES } from '../messages.js';

/** Temporal's UI renders details as Markdown. */
function formatCode(text: string): string {
  return `\`${text.replaceAll('`', "'")}\``;
}

/** Sets the attributes by which Temporal's UI and CLI filter Tickets. */
export function updateSearchAttributes({ repository, thread, requester }: TicketInfo, { stage }: TicketState): void {
  upsertSearchAttributes([
    { key: SEARCH_ATTRIBUTES.repository, value: repository },
    { key: SEARCH_ATTRIBUTES.thread, value: thread },
    { key: SEARCH_ATTRIBUTES.requester, value: requester },
    { key: SEARCH_ATTRIBUTES.stage, value: stage },
  ]);
}

function linkEarlierRuns({ runs }: TicketState): string[] {
  const { namespace, workflowId } = workflowInfo();
  return runs.slice(0, -1).map(({ id, steps }, index) => {
    const last = runs[index + 1]?.steps ?? steps;
    const name = last > steps ? `steps ${steps + 1} to ${last}` : `after step ${steps}`;
    return `[${name}](/namespaces/${encodeURIComponent(namespace)}/workflows/${workflowId}/${id}/history)`;
  });
}

/** Sets the text that Temporal's UI shows above a Ticket's history. */
export function updateDetails({ title, thread, requester }: TicketInfo, state: TicketState): void {
  const { stage, outcome, pulls } = state;
  const earlier = linkEarlierRuns(state);
  const lines = [
    `**${stage}${outcome ? `: ${outcome}` : ''}** · ${formatCode(title)}`,
    `Asked by ${formatCode(requester)} on ${formatCode(thread)}`,
    ...pulls.map(
      ({ number, state, reviewRounds }) => `Pull request #${number}: ${state}, ${reviewRounds} automated review rounds`,
    ),
    ...(earlier.length ? [`Earlier runs: ${earlier.join(', ')}`] : []),
  ];
  setCurrentDetails(lines.join('\n\n'));
}
