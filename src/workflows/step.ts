import type { LongOutage } from '../activities/outage.js';
import type { CallRef, StepRef } from '../domain/executor/step.js';
import type { Ending, Turn } from '../domain/ticket/state.js';
import { NEW_STEP, recordAnswer, recordCall, type StepProgress } from '../domain/ticket/turn.js';
import type { UnsavedStep } from '../domain/ticket/writer.js';
import { activities, TIME_LIMIT } from './activities.js';
import { makeRuns } from './checks.js';
import { DirectoryLost, onHost } from './host.js';

/** What only the Executor's steps have. */
interface ExecutorOptions {
  /** Runs a subagent, and returns the turn as that has left it. */
  delegate?: (call: CallRef, summary: string) => Promise<Turn>;
  unsaved?: UnsavedStep;
}

/**
 * Does the next part of a step, for the Executor or a subagent: asks the model, runs the next tool call of its answer,
 * or closes the step. Answers and results are stored under `ref`, so a run that starts from an earlier checkpoint
 * finds them and repeats nothing.
 */
export async function continueStep(
  host: string,
  ref: StepRef,
  turn: Turn,
  { delegate, unsaved }: ExecutorOptions = {},
): Promise<StepProgress & { outage?: LongOutage; ending?: Ending | null; isSaveRefused?: true }> {
  const { calls: callSummaries, done: callsDone, ending } = turn.step ?? NEW_STEP;
  if (!callSummaries) {
    const model = activities(`Model: step ${ref.step}`, TIME_LIMIT.long);
    const answer = await model.askModel(ref, { reportOutage: !turn.outageAnnounced, unsaved });
    if (answer === 'saveRefused') return { turn, isSaveRefused: true };
    if ('waitMs' in answer) return { turn, outage: answer };
    const summaries = answer.calls.map(({ summary }) => summary);
    return recordAnswer(turn, summaries, answer.ms);
  }
  const summary = callSummaries[callsDone];
  if (summary === undefined) return { turn: { ...turn, step: null }, ending };

  const call = { ...ref, index: callsDone };
  const used = await onHost(host, summary, (on) => on.useTool(call), TIME_LIMIT.long);
  if (used === 'directoryLost') throw new DirectoryLost(`The host ${host} has lost the directory.`);
  if (used === 'directoryNotReady') {
    await onHost(host, 'Wait for the setup', (on) => on.setUpDirectory(ref.ticket), TIME_LIMIT.long);
    return { turn };
  }
  const { ms, ...outcome } = used;
  if (outcome.effect?.kind === 'checksDue')
    return {
      turn: { ...turn, workedMs: turn.workedMs + ms + (await makeRuns(host, ref.ticket, outcome.effect.runs)) },
    };
  if (outcome.effect?.kind === 'delegated' && delegate) turn = await delegate(call, summary);
  return recordCall(turn, call, outcome, ms);
}
