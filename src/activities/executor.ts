import { answerStep } from '../agent/executor/answer-step.js';
import { writeBriefing } from '../agent/executor/briefing.js';
import { finishDelegation, interruptSubagent } from '../agent/executor/delegation.js';
import { hasBegunToSpeak, loadOutcome, runCall } from '../agent/executor/run-call.js';
import { appendUpdates } from '../agent/executor/updates.js';
import { WindowCache } from '../agent/executor/window.js';
import { openDirectory } from '../agent/hosts/directory.js';
import type { Services } from '../agent/services.js';
import { DirectoryNotReady } from '../domain/errors.js';
import {
  callName,
  type Answer,
  type CallOutcome,
  type CallRef,
  type StepRef,
  type Update,
} from '../domain/executor/step.js';
import type { UnsavedStep } from '../domain/ticket/writer.js';
import type { LongWork } from './long-work.js';
import { unlessLongOutage, type LongOutage, type OutageOptions } from './outage.js';

/** A turn's working time is the sum of these durations, so that downtime does not count against its limit. */
export type Timed<Result> = Result & { ms: number };

/** A call has not run if it needs the directory before that is set up, or if the host has lost the directory. */
type ToolUse = Timed<CallOutcome> | 'directoryNotReady' | 'directoryLost';

async function timed<Result>(work: () => Promise<Result>): Promise<Timed<Result>> {
  const start = performance.now();
  return { ...(await work()), ms: Math.round(performance.now() - start) };
}

/** The steps of a Ticket's model. Each may be repeated, or run twice at once, and is stored once. */
export function createExecutorActivities(services: Services, longWork: LongWork) {
  const windows = new WindowCache(services.store.transcripts);
  const stepKey = ({ ticket, transcript, step }: StepRef) => `${ticket}:${transcript}:${step}`;

  async function useTool(call: CallRef, signal: AbortSignal): Promise<ToolUse> {
    try {
      const directory = await openDirectory(services, await services.store.tickets.get(call.ticket));
      if (await directory.isLost()) return 'directoryLost';
      return await timed(() => runCall(services, call, signal));
    } catch (error) {
      if (error instanceof DirectoryNotReady) return 'directoryNotReady';
      throw error;
    } finally {
      // A command that started as the stop arrived may have missed the stop's own kill.
      if (signal.aborted && (await services.store.tickets.get(call.ticket)).state.outcome)
        await services.workspaces.killAll(call.ticket);
    }
  }

  return {
    writeBriefing: (ticket: number): Promise<void> => writeBriefing(services, ticket),

    appendUpdates: (ref: StepRef, updates: Update[]): Promise<void> =>
      longWork.run(`updates:${stepKey(ref)}`, (signal) => appendUpdates(services, { ref, windows, signal }, updates)),

    /** With `unsaved` it first saves the step's beginning, and asks nothing if that is refused. */
    async askModel(
      ref: StepRef,
      { unsaved, ...options }: OutageOptions & { unsaved?: UnsavedStep },
    ): Promise<Timed<Answer> | LongOutage | 'saveRefused'> {
      const { tickets, checkpoints } = services.store;
      if (unsaved && !(await checkpoints.saveStep((await tickets.get(ref.ticket)).state, ref.step, unsaved)))
        return 'saveRefused';
      const ask = (signal: AbortSignal) => timed(() => answerStep(services, { ref, windows, signal }));
      return unlessLongOutage(options, longWork.run(`answer:${stepKey(ref)}`, ask, ref.ticket));
    },

    useTool: (call: CallRef): Promise<ToolUse> =>
      longWork.run(`call:${call.ticket}:${callName(call)}`, (signal) => useTool(call, signal), call.ticket),

    /** The outcome of a call's stored result. Empty if it has none. */
    readOutcome: async (call: CallRef): Promise<CallOutcome> => (await loadOutcome(services, call)) ?? {},

    hasBegunToSpeak: (call: CallRef): Promise<boolean> => hasBegunToSpeak(services, call),

    interruptSubagent: (ref: StepRef): Promise<string | undefined> => interruptSubagent(services, ref),

    finishDelegation: (call: CallRef, problem?: string): Promise<void> => finishDelegation(services, call, problem),
  };
}
