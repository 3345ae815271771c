import type { Answer, CallOutcome, CallRef, StepRef, Update } from '../../domain/executor/step.js';
import type { Services } from '../services.js';
import { answerStep } from './answer-step.js';
import { writeBriefing } from './briefing.js';
import { finishDelegation } from './delegation.js';
import { runCall } from './run-call.js';
import { appendUpdates } from './updates.js';
import { WindowCache } from './window.js';

/** The steps of a Ticket's model. Each may be repeated, or run twice at once, and is stored once. */
export interface Executor {
  /** Begins the main transcript. The repository's mirror must have been fetched. */
  writeBriefing(ticket: number): Promise<void>;
  /** Adds what has happened, before step `ref.step`. */
  appendUpdates(ref: StepRef, updates: Update[], signal: AbortSignal): Promise<void>;
  /** Gets the model's answer. Throws `LimitError` if no compaction makes the transcript fit. */
  answerStep(ref: StepRef, signal: AbortSignal): Promise<Answer>;
  /** Runs one call of that answer. A `delegated` one has no result until `finishDelegation`. */
  runCall(call: CallRef, signal: AbortSignal): Promise<CallOutcome>;
  finishDelegation(call: CallRef, problem?: string): Promise<void>;
}

export function createExecutor(services: Services): Executor {
  const windows = new WindowCache(services.store.transcripts);
  return {
    writeBriefing: (ticket) => writeBriefing(services, ticket),
    appendUpdates: (ref, updates, signal) => appendUpdates(services, { ref, windows, signal }, updates),
    answerStep: (ref, signal) => answerStep(services, { ref, windows, signal }),
    runCall: (call, signal) => runCall(services, call, signal),
    finishDelegation: (call, problem) => finishDelegation(services, call, problem),
  };
}
