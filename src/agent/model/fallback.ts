import { messageOf, RetryableError } from '../../domain/errors.js';
import { requestAnswer, type Attempt, type ModelAnswer } from './answer.js';
import type { Endpoint, ModelServices } from './endpoint.js';
import { isTooLong, NoAnswer } from './errors.js';
import type { Question } from './question.js';

/** How long the fallback answers before the first model is tried again, unless its provider asks for longer. */
const SKIP_MS = 60_000;
/** By endpoint, until when it is skipped. `askedUntil` ends the wait that its provider asked for. */
const skipped = new Map<string, { until: number; askedUntil: number }>();

export function hasTimedOut(signal: AbortSignal): boolean {
  return signal.aborted && (signal.reason as Error | undefined)?.name === 'TimeoutError';
}

/** One answer: the first model's or, while that is down, the fallback's. */
export async function answerWithFallback(
  services: ModelServices,
  { first, openFallback }: { first: Endpoint; openFallback?: () => Endpoint },
  question: Question,
  attempt: Attempt,
): Promise<ModelAnswer> {
  if (!openFallback) return requestAnswer(services, first, question, attempt);
  let outage: RetryableError | undefined;
  if ((skipped.get(first.id)?.until ?? 0) <= Date.now()) {
    try {
      return await requestAnswer(services, first, question, attempt);
    } catch (error) {
      if (error instanceof RetryableError) outage = error;
      const askedUntil = Date.now() + (outage?.retryAfterMs ?? 0);
      // A model that hung until the caller's time was up is down too.
      if (outage || hasTimedOut(attempt.signal))
        skipped.set(first.id, { until: Math.max(askedUntil, Date.now() + SKIP_MS), askedUntil });
      if (!outage) throw error;
    }
  }
  try {
    return await requestAnswer(services, openFallback(), question, attempt);
  } catch (error) {
    if (attempt.signal.aborted || isTooLong(error)) throw error;
    // With both down, each is asked again as soon as its provider allows.
    const askedUntil = skipped.get(first.id)?.askedUntil ?? 0;
    skipped.set(first.id, { until: askedUntil, askedUntil });
    const fallbackWaitMs = error instanceof RetryableError ? (error.retryAfterMs ?? 0) : Infinity;
    const waitMs = Math.min(askedUntil - Date.now(), fallbackWaitMs);
    const both = `${outage?.message ?? `${first.model} is down.`} The fallback failed too: ${messageOf(error)}`;
    const Failure = outage instanceof NoAnswer || error instanceof NoAnswer ? NoAnswer : RetryableError;
    throw new Failure(both, { retryAfterMs: waitMs > 0 ? waitMs : undefined });
  }
}
