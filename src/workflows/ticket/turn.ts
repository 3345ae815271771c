import { withNotice } from '../../domain/ticket/inbox.js';
import { ticketPostKey } from '../../domain/ticket/outbox.js';
import { recordEnding, endTurn, decideTurnOutcome } from '../../domain/ticket/stage.js';
import { withPull, type Ending, type Turn } from '../../domain/ticket/state.js';
import { beginStep, describeHalt, checkTurnLimits, withTurn } from '../../domain/ticket/turn.js';
import { failureType, describeFailure, activities, store, TIME_LIMIT } from '../activities.js';
import { HostLost, onHost } from '../host.js';
import { killJobs } from './jobs.js';
import { abandonStep, continueStep, tell } from './step.js';
import type { TicketRun } from './ticket-run.js';

/** People should find a turn's last words by the time that its stage says so, but no Source can hold the stage up. */
const POST_WAIT_MS = 20_000;

/** Does the next thing that a turn has to do. */
export async function continueTurn(ticket: TicketRun, turn: Turn): Promise<void> {
  if (turn.ending) return finishTurn(ticket);
  const ending = await work(ticket, turn).catch((error: unknown) => afterFailure(ticket, error));
  if (!ending) return;
  ticket.state = withTurn(ticket.state, { step: null });
  // What came before the Ticket's last words is handed back. What comes after them resumes it.
  if (decideTurnOutcome(ticket.state, ending.status)) await ticket.readInputs();
  await ticket.save(recordEnding(ticket.state, ending, ticket.heading.asked));
}

async function work(ticket: TicketRun, turn: Turn): Promise<Ending | void> {
  const { state, limits } = ticket;
  const halt = checkTurnLimits(turn, limits);
  if (halt && !turn.step) return describeHalt(halt);
  if (!state.host || !turn.prepared) return prepare(ticket);
  if (state.pendingUpdates.length) return tell(ticket, state.host);
  if (turn.step) return continueStep(ticket, state.host, turn.step);
  return ticket.save(beginStep(state, limits));
}

async function afterFailure(ticket: TicketRun, error: unknown): Promise<Ending | void> {
  if (error instanceof HostLost) {
    await abandonStep(ticket);
    return ticket.save(withTurn({ ...ticket.state, host: null, jobs: [] }, { prepared: false }));
  }
  const type = failureType(error);
  return describeHalt(
    { status: type === 'LimitError' ? 'blocked' : 'failed', why: describeFailure(error) },
    type === 'NeedsOperator',
  );
}

async function prepare(ticket: TicketRun): Promise<void> {
  const { id, steps, pulls } = ticket.state;
  const guest = steps === 0 ? pulls[0] : undefined;
  if (guest) {
    const open = await activities(`Read #${guest.number}`).readGuestPull(id, guest.number);
    ticket.state = open ? withPull(ticket.state, guest.number, open) : { ...ticket.state, pulls: [] };
  }
  const host = ticket.state.host ?? (await store.chooseHost());
  await ticket.save({ ...ticket.state, host });
  const summary = steps ? 'Fetch' : 'Prepare the directory';
  const { lostDirectory } = await onHost(host, summary, (on) => on.prepare(id), TIME_LIMIT.long);
  if (steps === 0) await onHost(host, 'Brief the Executor', (on) => on.brief(id));
  ticket.state = withTurn(lostDirectory ? withNotice(ticket.state, 'directoryLost') : ticket.state, { prepared: true });
}

async function finishTurn(ticket: TicketRun): Promise<void> {
  const { id, posts, outbox, jobs, replyTo } = ticket.state;
  const lastWords = ticketPostKey(id, posts);
  if (outbox.some(({ key }) => key === lastWords)) await ticket.waitForPost(lastWords, POST_WAIT_MS);
  await ticket.readLimits();
  const state = endTurn(ticket.state, ticket.limits, Date.now());
  // An end has its own clean-up.
  if (!state.outcome && !jobs.length) await killJobs(ticket);
  if (!state.outcome && replyTo) await store.learnFrom(id);
  await ticket.save(state);
}
