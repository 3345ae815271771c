import type { RequestError } from '@octokit/request-error';
import { RetryableError, PermanentError, messageOf } from '../../../domain/errors.js';
import { oneLine } from '../../../domain/text/shorten.js';
import { SignInError } from '../../../ports/sign-in.js';

/** GitHub rejected the request, and a retry would not help. */
export class DeniedError extends PermanentError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Something that the operator must set or mend. `code` is that of the setup problem. */
export class SetupError extends PermanentError {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** What a 403 says when it is the credential that is refused, and not the request. */
const LOCKED_OUT = /login attempts exceeded|(?:account|installation) (?:has been|was|is) suspended/i;
const NEW_CREDENTIAL =
  ' The credential is wrong or has expired: set a new GITHUB_TOKEN, or check the App’s id and key.';

const CURES: Record<number, string> = {
  403: ' Check the agent’s permissions against docs/github.md.',
  404: ' It does not exist, or the agent may not see it.',
};

/** What Octokit threw, as a `RetryableError` or a `DeniedError`. It keeps nothing of the request, which holds the token. */
export function toGitHubError(error: unknown, call: string): Error {
  if (error instanceof PermanentError || error instanceof RetryableError) return error;
  const text = oneLine(messageOf(error).replace(/ - https?:\S+$/, ''), 400).replace(/\.$/, '');
  const response = (error as Partial<RequestError>).response;
  if (!response) return new RetryableError(`GitHub did not answer ${call}: ${text}.`);
  const { status, headers } = response;
  const message = `GitHub answered ${status} to ${call}: ${text}.`;
  if (status === 401 || (status === 403 && LOCKED_OUT.test(text)))
    return new SignInError('tokenRefused', message + NEW_CREDENTIAL);
  const retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
  if (status >= 500 || status === 408 || status === 429 || retryAfterMs)
    return new RetryableError(message, { retryAfterMs });
  return new DeniedError(status, message + (CURES[status] ?? ''));
}

/** Turns a `DeniedError` with one of `statuses`, or with any status if none is given, into undefined. */
export async function unlessDenied<T>(answer: Promise<T>, ...statuses: number[]): Promise<T | undefined> {
  return answer.catch((error: unknown) => {
    if (error instanceof DeniedError && (statuses.length === 0 || statuses.includes(error.status))) return undefined;
    throw error;
  });
}
