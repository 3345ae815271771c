import { store } from '../activities.js';
import type { TicketRun } from './ticket-run.js';

/** Queues for a slot, and says whether it has one. It gives up early when there are events, and keeps its place. */
export async function takeSlot(ticket: TicketRun): Promise<boolean> {
  const { state, granted, limits } = ticket;
  const { stage, queuings, jobs, jobsUntil } = state;
  // A Ticket that waits for its jobs has kept its slot.
  if (stage === 'queued' ? granted === queuings : stage === 'working' && !limits.paused) return true;
  if (stage !== 'queued')
    await ticket.save({ ...state, stage: 'queued', outcome: null, queuings: queuings + 1, queuedAt: Date.now() });
  await store.notifySlots();
  await ticket.waitForEvents('Wait for a slot', (jobs.length && jobsUntil) || undefined);
  return false;
}
