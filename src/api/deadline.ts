import { RetryableError } from '../domain/errors.js';

/** `work`, or a `RetryableError` once `seconds` have passed. The work itself goes on. */
export function within<Result>(seconds: number, what: string, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new RetryableError(`${what} gave no answer within ${seconds} s.`)),
      seconds * 1000,
    );
    work.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

/** Waits for Temporal no longer than a person would. */
export function told(work: Promise<void>): Promise<void> {
  return within(8, 'Temporal', work);
}
