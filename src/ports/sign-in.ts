import { RetryableError } from '../domain/errors.js';

/** Services lock out those who keep offering a wrong credential, so it is offered again no sooner than this. */
export const SIGN_IN_PAUSE_MS = 15_000;

/** A Source does not take the agent's credentials. Work waits for new ones, and setup names it by `code`. */
export class SignInError extends RetryableError {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message, { retryAfterMs: SIGN_IN_PAUSE_MS });
  }
}
