import { CancellationScope } from '@temporalio/workflow';
import { withCapPostIfDue } from '../domain/ticket/caps.js';
import { findWakingInputs } from '../domain/ticket/inbox.js';
import { decideOutcome, endBetweenTurns, endTicket, hasOverdueJobs } from '../domain/ticket/stage.js';
import type { Outcome } from '../domain/ticket/state.js';
import { beginTurn } from '../domain/ticket/turn.js';
import { activities, logFailure, retryForever, store } from './activities.js';
import { waitWhileIdle } from './ticket/idle.js';
import { killJobs, killOverdueJobs } from './ticket/jobs.js';
import { TicketRun, type CarriedSignal } from './ticket/ticket-run.js';
import { continueTurn } from './ticket/turn.js';

/**
 * A Ticket, from its acceptance to its end. Every run starts from the checkpoint in the database, be it the first, a
 * resume, an upgrade or a recovery. `carried` has the signals that the run before a continue-as-new had not acted on.
 */
export async function ticket(id: number, carried: CarriedSignal[] = []): Promise<Outcome> {
  const ticket = await TicketRun.open(id, carried);
  const outcome = await ticket.runUnlessStopped(() => runLoop(ticket));
  if (outcome === 'stopped') await CancellationScope.nonCancellable(() => stop(ticket));
  return outcome;
}

/** Each pass takes in what is new, unless a step is open, and then does the first thing that is due. */
async function runLoop(ticket: TicketRun): Promise<Outcome> {
  for (;;) {
    await ticket.applyPendingEvents();
    if (ticket.isHistoryFull()) await ticket.continueAsNew();
    ticket.startBackgroundWork();

    const { state, limits } = ticket;
    const stateWithCapPost = withCapPostIfDue(state, limits);
    // None while it has work left. A person's message or a retry also resumes a Ticket that has ended.
    const dueOutcome = decideOutcome(state, limits, Date.now());

    if (state.cleanUp) {
      await cleanUpAfterEnd(ticket);
    } else if (stateWithCapPost) {
      // The cap on review rounds or CI fixes has just been reached. Saving puts the comment about it in the outbox.
      await ticket.save(stateWithCapPost);
    } else if (state.turn) {
      // The turn's next part: prepare the directory, call the model, run one tool, or finish.
      await continueTurn(ticket, state.turn);
    } else if (dueOutcome) {
      // The Ticket is over. The workflow completes once that is saved, its posts are out and no late event waits.
      if (!state.outcome) await ticket.save(endBetweenTurns(state, dueOutcome, limits, Date.now()));
      else if (state.outbox.length || ticket.hasEvents()) await ticket.waitForEvents('Wait for its posts');
      else return dueOutcome;
    } else if (hasOverdueJobs(state, Date.now())) {
      await killOverdueJobs(ticket);
    } else if (!findWakingInputs(state, limits).length) {
      await waitWhileIdle(ticket);
    } else if (ticket.hasSlot()) {
      // Something in the inbox needs the Executor, and a slot is granted. The turn's first step reads the inbox.
      await ticket.save(beginTurn(state, limits, Date.now()));
    } else {
      await waitForSlot(ticket);
    }
  }
}

/** Joins the queue for a slot, or keeps its place there. Any event ends the wait, and so does the jobs' deadline. */
async function waitForSlot(ticket: TicketRun): Promise<void> {
  const { stage, queuings, jobs, jobsUntil } = ticket.state;
  // This also reopens an ended Ticket. Counting the queuings makes a grant for an earlier one invalid.
  if (stage !== 'queued')
    await ticket.save({
      ...ticket.state,
      stage: 'queued',
      outcome: null,
      queuings: queuings + 1,
      queuedAt: Date.now(),
    });
  await store.notifySlots();
  await ticket.waitForEvents('Wait for a slot', (jobs.length && jobsUntil) || undefined);
}

/** Kills an ended Ticket's processes, sends its unread messages back to Eval, and has its feedback turned into lessons. */
async function cleanUpAfterEnd(ticket: TicketRun): Promise<void> {
  const { id, cleanUp } = ticket.state;
  await killJobs(ticket);
  if (cleanUp?.unread.length) await logFailure(activities('Hand back unread messages').handBack(id, cleanUp.unread));
  await store.startLessons(id);
  await ticket.save({ ...ticket.state, cleanUp: null });
}

/** Ends the Ticket for good, and drops its unsent posts and unread messages. A second stop finds nothing to do. */
async function stop(ticket: TicketRun): Promise<void> {
  if (ticket.state.outcome === 'stopped' && !ticket.state.cleanUp) return;
  // The kill must not wait for the database. So this save avoids `store`, whose local activities would delay the
  // kill until they end. The clean-up kills again, for a command that began as the stop arrived.
  const stopped = endTicket(ticket.state, 'stopped', Date.now());
  await Promise.all([killJobs(ticket), ticket.save(stopped, retryForever('Save the stop'))]);
  await cleanUpAfterEnd(ticket);
}
