import { workflowInfo } from '@temporalio/workflow';

/**
 * The events after which a workflow continues as new. Temporal suggests it only at about 4,000, but a restart replays
 * every history before work goes on, and each replay should fit well within a workflow task's 5 s.
 */
const MOST_EVENTS = { ticket: 1000, standing: 400 };

/** `standing` workflows run for ever. A Ticket's runs are longer, as people read them. */
export function isHistoryLong(kind: keyof typeof MOST_EVENTS): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MOST_EVENTS[kind];
}
