import { workflowInfo } from '@temporalio/workflow';

/** High enough that one run, and so one page of Temporal's UI, holds an ordinary Ticket whole. */
export const STEPS_IN_A_RUN = 150;

/**
 * A run continues as new after this many events. A worker's restart replays histories, so the router and the slots keep
 * theirs short.
 */
const MAX_EVENTS = { ticket: 8000, singleton: 1000 };

export function isHistoryLong(kind: keyof typeof MAX_EVENTS): boolean {
  return workflowInfo().historyLength > MAX_EVENTS[kind];
}
