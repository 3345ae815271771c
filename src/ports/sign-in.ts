import { PermanentError, RetryableError } from '../domain/errors.js';

/** The pause before a refused credential is tried again, since services lock out repeated failures. */
export const SIGN_IN_PAUSE_MS = 15_000;

/** A service refused the agent's credentials. Work waits for new ones. `code` names the setup problem. */
export class SignInError extends RetryableError {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message, { retryAfterMs: SIGN_IN_PAUSE_MS });
  }
}

/** The code of the setup problem that a failed request stands for. */
export function failureCode(error: unknown): string {
  if (error instanceof SignInError) return error.code;
  return error instanceof PermanentError ? 'refused' : 'unreachable';
}
