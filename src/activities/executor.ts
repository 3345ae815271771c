import type { Executor } from '../agent/executor/executor.js';
import { loadOutcome } from '../agent/executor/run-call.js';
import type { Services } from '../agent/services.js';
import {
  callName,
  type Answer,
  type CallOutcome,
  type CallRef,
  type StepRef,
  type Update,
} from '../domain/executor/step.js';
import type { LongWork } from './long-work.js';
import { unlessLongOutage, type LongOutage, type OutageOptions } from './outage.js';

/** A turn's working time is the sum of these durations, so that downtime does not count against its limit. */
export type Timed<Result> = Result & { ms: number };

async function timed<Result>(work: () => Promise<Result>): Promise<Timed<Result>> {
  const start = performance.now();
  return { ...(await work()), ms: Math.round(performance.now() - start) };
}

export function createExecutorActivities(
  services: Pick<Services, 'store' | 'workspaces'>,
  executor: Executor,
  longWork: LongWork,
) {
  const stepKey = ({ ticket, transcript, step }: StepRef) => `${ticket}:${transcript}:${step}`;

  async function useTool(call: CallRef, signal: AbortSignal): Promise<Timed<CallOutcome>> {
    try {
      return await timed(() => executor.runCall(call, signal));
    } finally {
      // A command that started as the stop arrived may have missed the stop's own kill.
      if (signal.aborted && (await services.store.tickets.get(call.ticket)).state.outcome)
        await services.workspaces.killAll(call.ticket);
    }
  }

  return {
    writeBriefing: (ticket: number): Promise<void> => executor.writeBriefing(ticket),

    appendUpdates: (step: StepRef, updates: Update[]): Promise<void> =>
      longWork.run(`updates:${stepKey(step)}`, (signal) => executor.appendUpdates(step, updates, signal)),

    askModel(step: StepRef, options: OutageOptions): Promise<Timed<Answer> | LongOutage> {
      const ask = (signal: AbortSignal) => timed(() => executor.answerStep(step, signal));
      return unlessLongOutage(options, longWork.run(`answer:${stepKey(step)}`, ask, step.ticket));
    },

    useTool: (call: CallRef): Promise<Timed<CallOutcome>> =>
      longWork.run(`call:${call.ticket}:${callName(call)}`, (signal) => useTool(call, signal), call.ticket),

    /** The outcome of a call's stored result. Empty if it has none. */
    readOutcome: async (call: CallRef): Promise<CallOutcome> => (await loadOutcome(services, call)) ?? {},

    finishDelegation: (call: CallRef, problem?: string): Promise<void> =>
      executor.finishDelegation(call, problem ?? undefined),
  };
}
