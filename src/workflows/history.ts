import { workflowInfo } from '@temporalio/workflow';

/**
 * The events after which a workflow continues as new. Temporal suggests it only at about 4,000, but a restart replays
 * every history at once, after the heartbeats have run out, and work must go on within 10 s.
 */
const MOST_EVENTS = { ticket: 500, standing: 400 };

/** `standing` workflows run for ever. A Ticket's runs are longer, as people read them. */
export function isHistoryLong(kind: keyof typeof MOST_EVENTS): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MOST_EVENTS[kind];
}
