import { loadOutcome } from '../agent/executor/run-call.js';
import {
  callName,
  type Answer,
  type CallOutcome,
  type CallRef,
  type StepRef,
  type Update,
} from '../domain/executor/step.js';
import type { Dependencies } from './dependencies.js';
import { unlessLongOutage, type LongOutage, type OutageOptions } from './outage.js';

/** A turn's time is the sum of these, so that hours in which the product was down do not count against it. */
export type Timed<Result> = Result & { ms: number };

export interface ExecutorActivities {
  brief(ticket: number): Promise<void>;
  tell(step: StepRef, updates: Update[]): Promise<void>;
  askModel(step: StepRef, options: OutageOptions): Promise<Timed<Answer> | LongOutage>;
  useTool(call: CallRef): Promise<Timed<CallOutcome>>;
  /** What a call's stored result means. Nothing, if it has none. */
  readOutcome(call: CallRef): Promise<CallOutcome>;
  finishDelegation(call: CallRef, problem?: string): Promise<void>;
}

async function timed<Result>(work: () => Promise<Result>): Promise<Timed<Result>> {
  const start = performance.now();
  return { ...(await work()), ms: Math.round(performance.now() - start) };
}

export function executorActivities({ services, executor, longWork }: Dependencies): ExecutorActivities {
  const keyOf = ({ ticket, transcript, step }: StepRef) => `${ticket}:${transcript}:${step}`;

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
    brief: (ticket) => executor.writeBriefing(ticket),

    tell: (step, updates) =>
      longWork.run(`tell:${keyOf(step)}`, (signal) => executor.appendUpdates(step, updates, signal)),

    askModel(step, options) {
      const ask = (signal: AbortSignal) => timed(() => executor.answerStep(step, signal));
      return unlessLongOutage(options, longWork.run(`answer:${keyOf(step)}`, ask, step.ticket));
    },

    useTool: (call) =>
      longWork.run(`call:${call.ticket}:${callName(call)}`, (signal) => useTool(call, signal), call.ticket),

    readOutcome: async (call) => (await loadOutcome(services, call)) ?? {},

    finishDelegation: (call, problem) => executor.finishDelegation(call, problem ?? undefined),
  };
}
