import { executeChild } from '@temporalio/workflow';
import { MAIN_TRANSCRIPT, subagentTranscript, type CallRef } from '../../domain/step.js';
import { cut } from '../../domain/text.js';
import { read, withNotice } from '../../domain/ticket/inbox.js';
import { endTurn, postOf, type FinalStatus } from '../../domain/ticket/stage.js';
import { withPull, type Outcome, type Turn } from '../../domain/ticket/state.js';
import { afterAnswer, afterCall, haltOf, haltText, NEW_TURN, withTurn, type Halt } from '../../domain/ticket/turn.js';
import { failureType, ifPossible, reasonOf, run, store } from '../activities.js';
import { HostLost, onHost } from '../host.js';
import { ticketWorkflowId } from '../messages.js';
import type { subagent } from '../subagent.js';
import { killJobs, watchJob } from './jobs.js';
import type { Life } from './life.js';
import { releaseSlot } from './slot.js';

/** How a turn ends, and what is said of it: the product's own words, or the call that holds the Report's summary. */
interface Ending {
  status: FinalStatus;
  say: string | CallRef;
}

function halted(halt: Halt): Ending {
  return { status: halt.status, say: haltText(halt) };
}

/** The next thing that a turn has to do. Gives an outcome if that ends the Ticket. */
export async function takeStep(life: Life, turn: Turn): Promise<Outcome | undefined> {
  const halt = haltOf(turn, life.limits);
  const { host } = life.state;
  let ending: Ending | undefined;
  try {
    if (halt) ending = halted(halt);
    else if (host && turn.prepared) ending = await step(life, host);
    else await prepare(life);
  } catch (error) {
    if (error instanceof HostLost) await life.save({ ...life.state, host: null, jobs: [] });
    else ending = halted({ status: failureType(error) === 'Exhausted' ? 'blocked' : 'failed', why: reasonOf(error) });
  }
  return ending && finishTurn(life, ending);
}

async function prepare(life: Life): Promise<void> {
  const { id, steps, pulls } = life.state;
  const guest = steps === 0 ? pulls[0] : undefined;
  if (guest) {
    const open = await run(`Read #${guest.number}`).readGuestPull(id, guest.number);
    life.state = open ? withPull(life.state, guest.number, open) : { ...life.state, pulls: [] };
  }
  const host = life.state.host ?? (await store.chooseHost());
  await life.save({ ...life.state, host });
  const { lostDirectory } = await onHost(host, steps ? 'Fetch' : 'Prepare the directory', (on) => on.prepare(id));
  if (steps === 0) await onHost(host, 'Brief the Executor', (on) => on.brief(id));
  life.state = withTurn(lostDirectory ? withNotice(life.state, 'directoryLost') : life.state, { prepared: true });
}

/** One model answer and its tool calls. */
async function step(life: Life, host: string): Promise<Ending | undefined> {
  const ref = { ticket: life.state.id, transcript: MAIN_TRANSCRIPT, step: life.state.steps + 1 };
  const { state, tidings } = read(life.state, life.limits);
  if (tidings.length) await onHost(host, 'Tell the Executor what is new', (on) => on.tell(ref, tidings));
  life.state = { ...state, steps: ref.step };
  if (tidings.length) await life.save();

  const { calls, ms } = await run(`Model: step ${ref.step}`).askModel(ref);
  life.state = afterAnswer(life.state, calls.length, ms);
  if (!calls.length && life.state.jobs.length) return { status: 'waiting', say: '' };

  let ending: Ending | undefined;
  for (const [index, { summary }] of calls.entries()) {
    const call = { ...ref, index };
    const { ms: callMs, ...outcome } = await onHost(host, summary, (on) => on.useTool(call));
    const { effect } = outcome;
    if (effect?.kind === 'jobRunning' && !life.state.jobs.includes(effect.job)) watchJob(life, effect.job);
    if (effect?.kind === 'reported' && effect.status !== 'progress') ending = { status: effect.status, say: call };
    if (effect?.kind === 'delegated') await delegate(life, host, call, summary);
    life.state = afterCall(life.state, outcome, callMs);
    if (effect && effect.kind !== 'reported') await life.save();
  }
  return ending;
}

async function delegate(life: Life, host: string, call: CallRef, summary: string): Promise<void> {
  const { turn, problem } = await executeChild<typeof subagent>('subagent', {
    workflowId: `${ticketWorkflowId(call.ticket)}-${subagentTranscript(call)}`,
    args: [
      { call, host, limits: life.limits },
      { ...NEW_TURN, ...life.state.turn, repeats: [] },
    ],
    staticSummary: summary,
    cancellationType: 'TRY_CANCEL',
    workflowTaskTimeout: '5s',
  });
  await run('Take the subagent’s summary').finishDelegation(call, problem);
  life.state = withTurn(life.state, { steps: turn.steps, workedMs: turn.workedMs });
}

async function finishTurn(life: Life, { status, say }: Ending): Promise<Outcome | undefined> {
  await life.readLimits();
  const ended = () => endTurn(life.state, status, life.limits, Date.now());
  // What came before the Ticket's last words is handed back. What comes after them resumes it.
  if (ended().outcome) await life.hear();
  // An answer can wait long for its Source, and needs no slot for that.
  if (ended().state.stage !== 'working') await releaseSlot(life);
  const post = postOf(life.state, status, life.heading.asked);
  if (post) await life.post({ say, ...post });
  const { state, outcome } = ended();
  if (!outcome && !state.jobs.length) await killJobs(life);
  await life.save({ ...state, halt: typeof say === 'string' ? cut(say, 1000) : undefined });
  if (!outcome && state.replyTo) await ifPossible(store.learnFrom(state.id));
  return outcome;
}
