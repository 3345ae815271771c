import { workflowInfo } from '@temporalio/workflow';

/** People read a Ticket's story in Temporal's UI, so one run holds an ordinary Ticket whole. */
export const STEPS_IN_A_RUN = 150;

/**
 * The events after which a run ends whatever its steps. A restart replays each history that has work, so the router
 * and the slots, which nobody reads from their start, keep theirs short.
 */
const MAX_EVENTS = { ticket: 8000, singleton: 1000 };

export function isHistoryLong(kind: keyof typeof MAX_EVENTS): boolean {
  return workflowInfo().historyLength > MAX_EVENTS[kind];
}
