import pTimeout from 'p-timeout';
import { RetryableError } from '../domain/errors.js';

/** Throws a `RetryableError` that names `what` if `work` takes too long. The work itself is not cancelled. */
export function withDeadline<Result>(seconds: number, what: string, work: Promise<Result>): Promise<Result> {
  const message = new RetryableError(`${what} gave no answer within ${seconds} s.`);
  return pTimeout(work, { milliseconds: seconds * 1000, message });
}

/** The SDK retries a signal for a long time, and a person is waiting for this reply. */
export function waitForTemporal(signalling: Promise<void>): Promise<void> {
  return withDeadline(8, 'Temporal', signalling);
}
