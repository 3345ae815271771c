import { setHandler } from '@temporalio/workflow';
import { activities, TIME_LIMIT } from './activities.js';
import { feedbackSignal } from './messages.js';

/** Nobody waits for a lesson, so it sits out a provider's outage of any length in few attempts. */
const SLOW_RETRY = { initialInterval: '1s', maximumInterval: '1h' } as const;

/** Distils one Ticket's feedback until none is left. It runs beside the Ticket, which neither waits nor fails with it. */
export async function lessons(ticket: number): Promise<void> {
  let due = true;
  setHandler(feedbackSignal, () => void (due = true));
  while (due) {
    due = false;
    const { more } = await activities('Distil the feedback', { ...TIME_LIMIT.long, retry: SLOW_RETRY }).distil(ticket);
    due ||= more;
  }
}
