import { withNotice } from '../../domain/ticket/inbox.js';
import { ticketPostKey } from '../../domain/ticket/outbox.js';
import { recordEnding, endTurn, ticketOutcomeAfterTurn } from '../../domain/ticket/stage.js';
import { newPull, type Ending, type Turn } from '../../domain/ticket/state.js';
import { beginStep, endingForHalt, checkTurnLimits, withTurn, type Halt } from '../../domain/ticket/turn.js';
import {
  failureType,
  describeFailure,
  activities,
  inBackground,
  logFailure,
  store,
  TIME_LIMIT,
} from '../activities.js';
import { DirectoryLost, onHost } from '../host.js';
import { killJobs } from './jobs.js';
import { saveWork } from './save-work.js';
import { abandonStep, appendUpdates, continueExecutorStep } from './step.js';
import type { TicketRun } from './ticket-run.js';

/** People should see a turn's final post before the stage changes. Its Source may be down, so the wait is limited. */
const POST_WAIT_MS = 20_000;

/** Does the next part of a turn. When the turn ends, puts its Report in the outbox. */
export async function continueTurn(ticket: TicketRun, turn: Turn): Promise<void> {
  if (turn.ending) return finishTurn(ticket);
  const ending = await advanceTurn(ticket, turn).catch((error: unknown) => handleFailure(ticket, error));
  if (!ending) return;
  ticket.state = withTurn(ticket.state, { step: null });
  // If the Ticket ends here, messages from before its final post go back to Eval. Later ones will resume it.
  if (ticketOutcomeAfterTurn(ticket.state, ending.status)) await ticket.readInputs();
  await ticket.save(recordEnding(ticket.state, ending, ticket.info.isExplicit));
}

/** Returns the turn's ending if the Executor has reported, or a limit has been reached. */
async function advanceTurn(ticket: TicketRun, turn: Turn): Promise<Ending | void> {
  const { state, limits } = ticket;
  const halt = checkTurnLimits(turn, limits);
  if (halt && !turn.step) return haltTurn(ticket, halt);
  if (!state.host || !turn.prepared) return prepareTurn(ticket);
  if (state.pendingUpdates.length) return appendUpdates(ticket, state.host);
  if (turn.step) return continueExecutorStep(ticket, state.host, turn);
  return ticket.saveNewStep(beginStep(state, limits));
}

/** A turn that has lost its directory goes on in a new one. Any other failure ends the turn. */
async function handleFailure(ticket: TicketRun, error: unknown): Promise<Ending | void> {
  if (error instanceof DirectoryLost)
    return ticket.save(withTurn({ ...ticket.state, host: null }, { prepared: false }));
  const type = failureType(error);
  const isModelRefused = type === 'NeedsOperator';
  return haltTurn(
    ticket,
    { status: type === 'LimitError' ? 'blocked' : 'failed', why: describeFailure(error) },
    isModelRefused,
  );
}

async function haltTurn(ticket: TicketRun, halt: Halt, awaitsModel = false): Promise<Ending> {
  await logFailure(saveWork(ticket));
  return endingForHalt(halt, awaitsModel);
}

/** Before the first step, a pull request is someone else's: the work was asked for on it, or a review names it. */
async function readOthersPull(ticket: TicketRun): Promise<void> {
  const { id, pulls } = ticket.state;
  let number = pulls[0]?.number;
  if (!number && ticket.info.isReview) number = await activities('Find the pull request').followNamedPull(id);
  if (!number) return;
  const ifOpen = await activities(`Read #${number}`).readGuestPull(id, number);
  ticket.state = { ...ticket.state, pulls: ifOpen ? [newPull({ number, own: false, ...ifOpen })] : [] };
}

/** Gives the Ticket a host and an up-to-date directory and, before its first step, the Executor its briefing. */
async function prepareTurn(ticket: TicketRun): Promise<void> {
  const { id, steps } = ticket.state;
  if (steps === 0) await readOthersPull(ticket);
  const host = await store.chooseHost(id);
  if (steps === 0 || host !== ticket.state.host) await ticket.save({ ...ticket.state, host });
  const summary = steps ? 'Fetch' : 'Prepare the directory';
  const { remade, isReady } = await onHost(host, summary, (on) => on.prepareDirectory(id, host), TIME_LIMIT.long);
  // The model is asked meanwhile. The first call that needs the directory waits for it, and meets any failure again.
  if (!isReady)
    inBackground(logFailure(onHost(host, 'Set up the directory', (on) => on.setUpDirectory(id), TIME_LIMIT.long)));
  if (steps === 0) await onHost(host, 'Brief the Executor', (on) => on.writeBriefing(id));
  if (remade) {
    await abandonStep(ticket, host);
    ticket.state = withNotice({ ...ticket.state, jobs: [] }, remade.notice, remade.detail);
  }
  ticket.state = withTurn(ticket.state, { prepared: true });
}

/** Waits briefly for the turn's final post, and then moves the Ticket to the stage that its Report leads to. */
async function finishTurn(ticket: TicketRun): Promise<void> {
  const { id, posts, outbox, jobs, replyTo } = ticket.state;
  const finalPost = ticketPostKey(id, posts);
  if (outbox.some(({ key }) => key === finalPost)) await ticket.waitForPost(finalPost, POST_WAIT_MS);
  await ticket.readLimits();
  const state = endTurn(ticket.state, ticket.limits, Date.now());
  // Kill leftover processes, and learn lessons if a person has written. An end has `cleanUpAfterEnd` for both.
  if (!state.outcome && !jobs.length) await killJobs(ticket);
  if (!state.outcome && replyTo) await store.startLessons(id);
  await ticket.save(state);
}
