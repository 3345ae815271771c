import { CancellationScope } from '@temporalio/workflow';
import { announceCap } from '../domain/ticket/caps.js';
import { findWakingInputs } from '../domain/ticket/inbox.js';
import { endTicket, endBetweenTurns, decideOutcome, hasOverdueJobs, nextDeadline } from '../domain/ticket/stage.js';
import type { Outcome } from '../domain/ticket/state.js';
import { beginTurn } from '../domain/ticket/turn.js';
import { logFailure, retryForever, activities, store } from './activities.js';
import { killJobs, killOverdueJobs, releaseIdleResources } from './ticket/jobs.js';
import { takeSlot } from './ticket/slot.js';
import { TicketRun, type CarriedSignal } from './ticket/ticket-run.js';
import { continueTurn } from './ticket/turn.js';

/**
 * A Ticket, from its acceptance to its end. Every run starts from the checkpoint in the database, be it the first, a
 * resume, an upgrade or a recovery.
 */
export async function ticket(id: number, carried: CarriedSignal[] = []): Promise<Outcome> {
  const ticket = await TicketRun.open(id, carried);
  const outcome = await ticket.unlessStopped(() => runLoop(ticket));
  if (outcome === 'stopped') await CancellationScope.nonCancellable(() => stop(ticket));
  return outcome;
}

/** Each time round: take in what is new, then do the one thing that is due. Jobs and posts go on beside it. */
async function runLoop(ticket: TicketRun): Promise<Outcome> {
  for (;;) {
    await ticket.applyPendingEvents();
    if (ticket.isLong) await ticket.continueAsNew();
    ticket.startBackgroundWork();

    const { state, limits } = ticket;
    const capped = announceCap(state, limits);
    const outcome = decideOutcome(state, limits, Date.now());
    if (state.cleanUp) await cleanUp(ticket);
    else if (capped) await ticket.save(capped);
    else if (state.turn) await continueTurn(ticket, state.turn);
    else if (outcome && !state.outcome) await ticket.save(endBetweenTurns(state, outcome, limits));
    else if (outcome && (state.outbox.length || ticket.hasEvents())) await ticket.waitForEvents('Wait for its posts');
    else if (outcome) return outcome;
    else if (hasOverdueJobs(state, Date.now())) await killOverdueJobs(ticket);
    else if (!findWakingInputs(state, limits).length) await rest(ticket);
    else if (await takeSlot(ticket)) await ticket.save(beginTurn(state, limits));
  }
}

/** Waits for people, CI or jobs. Unless a job is awaited, it holds no slot and no process meanwhile. */
async function rest(ticket: TicketRun): Promise<void> {
  await releaseIdleResources(ticket);
  const { id, stage, pulls } = ticket.state;
  if (ticket.limits.autoMerge && stage === 'awaiting-review') {
    for (const { number } of pulls.filter(({ own, ready, state }) => own && ready && state === 'open'))
      await logFailure(activities(`Merge #${number} if it is approved`).mergeIfApproved(id, number));
  }
  await ticket.waitForEvents(
    stage === 'working' ? 'Wait for its jobs' : `Rest: ${stage}`,
    nextDeadline(ticket.state, ticket.limits),
  );
}

/** What an end leaves to do. It stays in the checkpoint until it is done. */
async function cleanUp(ticket: TicketRun): Promise<void> {
  const { id, cleanUp } = ticket.state;
  await killJobs(ticket);
  if (cleanUp?.unread.length) await logFailure(activities('Hand back unread messages').handBack(id, cleanUp.unread));
  await store.learnFrom(id);
  await ticket.save({ ...ticket.state, cleanUp: null });
}

async function stop(ticket: TicketRun): Promise<void> {
  const { outcome, cleanUp: owed } = ticket.state;
  if (outcome === 'stopped' && !owed) return;
  // The first kill does not wait for the database, as it would beside a local activity: that holds back the workflow
  // task which schedules the kill. The second finds a command that began as the stop arrived.
  await Promise.all([killJobs(ticket), ticket.save(endTicket(ticket.state, 'stopped'), retryForever('Save the stop'))]);
  await cleanUp(ticket);
}
