import { activityInfo, cancellationSignal } from '@temporalio/activity';
import { workspaceOf } from '../agent/parts.js';
import { Outage, Refusal } from '../domain/failure.js';
import type { Answer, CallOutcome, CallRef, StepRef, Tiding } from '../domain/step.js';
import type { Dependencies } from './dependencies.js';

const PATIENCE_MS = 3_600_000;
/** The workflows' longest pause between attempts. */
const RETRY_MS = 10_000;

/** A turn's time is the sum of these, so that hours in which the product was down do not count against it. */
type Timed<Result> = Result & { ms: number };

export interface ExecutorActivities {
  brief(ticket: number): Promise<void>;
  tell(step: StepRef, tidings: Tiding[]): Promise<void>;
  askModel(step: StepRef): Promise<Timed<Answer>>;
  useTool(call: CallRef): Promise<Timed<CallOutcome>>;
  finishDelegation(call: CallRef, problem?: string): Promise<void>;
}

async function timed<Result>(work: () => Promise<Result>): Promise<Timed<Result>> {
  const start = performance.now();
  return { ...(await work()), ms: Math.round(performance.now() - start) };
}

/** Waits out a provider's outage for about an hour, be that many quick failures or a few long silences. */
async function withPatience<Result>(ask: () => Promise<Result>): Promise<Result> {
  const start = performance.now();
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    const attemptMs = performance.now() - start + (error.retryAfterMs ?? RETRY_MS);
    if (activityInfo().attempt * attemptMs < PATIENCE_MS) throw error;
    throw new Refusal(`The model has been unavailable for too long to wait. ${error.message}`);
  }
}

export function executorActivities({ parts, executor }: Dependencies): ExecutorActivities {
  const { store } = parts;
  return {
    brief: (ticket) => executor.brief(ticket),

    tell: (step, tidings) => executor.tell(step, tidings, cancellationSignal()),

    askModel: (step) => timed(() => withPatience(() => executor.think(step, cancellationSignal()))),

    async useTool(call) {
      try {
        return await timed(() => executor.act(call, cancellationSignal()));
      } finally {
        // A command that started as the stop arrived may have missed the stop's own kill.
        const ticket = cancellationSignal().aborted ? await store.tickets.get(call.ticket) : undefined;
        if (ticket?.state.outcome) await (await workspaceOf(parts, ticket)).killAll();
      }
    },

    finishDelegation: (call, problem) => executor.finishDelegation(call, problem ?? undefined),
  };
}
