import { setHandler } from '@temporalio/workflow';
import { activities, TIME_LIMIT } from './activities.js';
import { feedbackSignal } from './messages.js';

/** Nobody waits for a lesson, so retries may be far apart. */
const SLOW_RETRY = { initialInterval: '1s', maximumInterval: '1h' } as const;

/** Turns one Ticket's feedback into lessons. The Ticket neither waits for this workflow nor fails with it. */
export async function lessons(ticket: number): Promise<void> {
  let due = true;
  setHandler(feedbackSignal, () => void (due = true));
  while (due) {
    due = false;
    const { more } = await activities('Distil the feedback', { ...TIME_LIMIT.long, retry: SLOW_RETRY }).distil(ticket);
    due ||= more;
  }
}
