import { messageOf, RetryableError } from '../../domain/errors.js';
import { requestAnswer, type Attempt, type ModelAnswer } from './answer.js';
import type { ModelServices, Models } from './endpoint.js';
import { isTooLong, NoAnswer } from './errors.js';
import type { Question } from './request.js';

/** How long the fallback answers before the first model is tried again, unless its provider asks for longer. */
const REST_MS = 60_000;
/** `askedUntil` is the end of the wait that the provider itself asked for. */
const resting = new Map<string, { until: number; askedUntil: number }>();

export function hasTimedOut(signal: AbortSignal): boolean {
  return signal.aborted && (signal.reason as Error | undefined)?.name === 'TimeoutError';
}

/** One answer: the first model's or, while that is down, the fallback's. */
export async function answerWithFallback(
  services: ModelServices,
  { first, fallback }: Models,
  question: Question,
  attempt: Attempt,
): Promise<ModelAnswer> {
  if (!fallback) return requestAnswer(services, first, question, attempt);
  const name = `${first.address} ${first.model}`;
  let outage: RetryableError | undefined;
  if ((resting.get(name)?.until ?? 0) <= Date.now()) {
    try {
      return await requestAnswer(services, first, question, attempt);
    } catch (error) {
      if (error instanceof RetryableError) outage = error;
      const askedUntil = Date.now() + (outage?.retryAfterMs ?? 0);
      // One that hung until the caller's time was up is down too.
      if (outage || hasTimedOut(attempt.signal))
        resting.set(name, { until: Math.max(askedUntil, Date.now() + REST_MS), askedUntil });
      if (!outage) throw error;
    }
  }
  try {
    return await requestAnswer(services, fallback(), question, attempt);
  } catch (error) {
    if (attempt.signal.aborted || isTooLong(error)) throw error;
    // With both down, each is asked again as soon as its provider allows.
    const askedUntil = resting.get(name)?.askedUntil ?? 0;
    resting.set(name, { until: askedUntil, askedUntil });
    const fallbackWaitMs = error instanceof RetryableError ? (error.retryAfterMs ?? 0) : Infinity;
    const waitMs = Math.min(askedUntil - Date.now(), fallbackWaitMs);
    const both = `${outage?.message ?? `${first.model} is down.`} The fallback failed too: ${messageOf(error)}`;
    const Failure = outage instanceof NoAnswer || error instanceof NoAnswer ? NoAnswer : RetryableError;
    throw new Failure(both, { retryAfterMs: waitMs > 0 ? waitMs : undefined });
  }
}
