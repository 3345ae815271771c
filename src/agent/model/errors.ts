import { APIError } from 'openai';
import { LimitError, messageOf, RetryableError, PermanentError } from '../../domain/errors.js';
import type { Secrets } from '../../domain/text/secrets.js';
import { oneLine } from '../../domain/text/shorten.js';
import { DAY_MS } from '../../domain/time.js';
import { ERROR_WORDS } from './providers.js';

/** No request can succeed until an operator has mended one of these. */
export const OPERATOR_CODES = [
  'keyUnset',
  'modelUnset',
  'keyRefused',
  'modelUnknown',
  'noBalance',
  'noPrice',
  'addressInvalid',
] as const;

type Code = (typeof OPERATOR_CODES)[number] | 'tooLong' | 'promptCut' | 'filtered' | 'noToolCall' | 'requestRefused';

/** Longer than any provider means, and short enough for a date. */
const LONGEST_WAIT_MS = 365 * DAY_MS;

/** `code` is that of the setup problem, or of the model's health. `said` and `status` are the provider's. */
export class ModelError extends PermanentError {
  constructor(
    readonly code: Code,
    message: string,
    readonly said = '',
    readonly status?: number,
  ) {
    super(message);
  }
}

/** A call that was not made, because a budget is spent. The message is the line for people. */
export class OverBudget extends LimitError {}

/** The provider is up, but the model took too long or gave no valid answer. */
export class NoAnswer extends RetryableError {}

/** Whether no request can succeed until an operator mends the key, the balance, or the model's name, address or price. */
export function needsOperator(error: unknown): boolean {
  return error instanceof ModelError && OPERATOR_CODES.some((code) => code === error.code);
}

export function isTooLong(error: unknown): error is ModelError {
  return error instanceof ModelError && error.code === 'tooLong';
}

/** The most tokens that a request may have, where the refusal names that. */
export function statedLimit({ said }: ModelError): number {
  return Number(ERROR_WORDS.limit.exec(said)?.slice(1).find(Boolean) ?? Infinity);
}

export function isAboutPictures({ code, status, said }: ModelError): boolean {
  // 413 is about bytes, not tokens, and nearly all of those are the pictures'.
  return code === 'tooLong' ? status === 413 : ERROR_WORDS.picture.test(said);
}

/** The error in a provider's body, which may be wrapped in a list, be the body itself, or be plain text. */
export function unwrapError(body: unknown): object {
  const [first] = [body].flat() as ({ error?: unknown } | undefined)[];
  const error = first?.error ?? first;
  return typeof error === 'object' ? { ...error } : { ...(typeof first === 'object' && first), message: error };
}

/** An error that came inside a stream, and so with no status. */
export function streamError(body: unknown): APIError {
  return new APIError(undefined, unwrapError(body), undefined, undefined);
}

function retryAfterMs({ headers, error }: APIError): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  // Google's errors carry the wait in their details.
  const details = [(error as { details?: unknown } | undefined)?.details].flat() as ({ retryDelay?: string } | null)[];
  const ms =
    Number(headers?.get('retry-after-ms')) ||
    Number(after) * 1000 ||
    Date.parse(after) - Date.now() ||
    parseFloat(details.find((detail) => detail?.retryDelay)?.retryDelay ?? '') * 1000;
  return ms > 0 ? Math.min(Math.ceil(ms), LONGEST_WAIT_MS) : undefined;
}

/** An error inside a stream has no status, though some providers put one in its code. */
function statusOf({ status, code, type }: APIError): number {
  if (status) return status;
  if (/^[45]\d\d$/.test(`${code}`)) return Number(code);
  if (/rate_limit/.test(`${code} ${type}`)) return 429;
  return /invalid|content_(filter|policy)|authentication/.test(`${code} ${type}`) ? 400 : 500;
}

/** What a provider said. A gateway may put its provider's own words beside a vague message of its own. */
function wordsOf(error: unknown): string {
  const { raw } = (error as { error?: { metadata?: { raw?: unknown } } } | null)?.error?.metadata ?? {};
  return typeof raw === 'string' ? `${rootCause(error)}: ${raw}` : rootCause(error);
}

function rootCause(error: unknown): string {
  const cause = (error as { cause?: unknown } | null)?.cause;
  return (cause ? rootCause(cause) : '') || messageOf(error);
}

/** Whatever a provider, or the way to it, threw: as a `RetryableError` or a `ModelError`. */
export function modelFailure(
  error: unknown,
  { model, apiKeyVariable, address }: { model: string; apiKeyVariable: string; address: string },
  secrets: Secrets,
): Error {
  if (error instanceof RetryableError) return error;
  const { host } = new URL(address);
  const said = oneLine(secrets.mask(wordsOf(error)), 400);
  if (!(error instanceof APIError) || !(error.status || error.error)) {
    return new RetryableError(
      `The model provider at ${host} gave no answer: ${said}. Check the base URL and the network.`,
    );
  }
  const status = statusOf(error);
  const says = (kind: keyof typeof ERROR_WORDS) => ERROR_WORDS[kind].test(`${error.code} ${error.type} ${said}`);
  const refusal = (code: Code, advice: string) =>
    new ModelError(code, `${advice} The provider said: ${said}`, said, status);

  if (status === 402 || says('noBalance')) {
    return refusal('noBalance', `The balance or quota for ${model} is used up. Add credit.`);
  }
  // What a provider says of a wrong key often holds a part of it.
  if (status === 401 || (status === 400 && says('badKey'))) {
    return new ModelError(
      'keyRefused',
      `The model provider refused the key. Set ${apiKeyVariable} to a valid one, and restart.`,
    );
  }
  if (status === 413 || says(status === 429 ? 'overMinute' : 'tooLong'))
    return refusal('tooLong', `The request is too long for ${model}.`);
  if ([408, 409, 429].includes(status) || (status >= 500 && !/image input/i.test(said))) {
    return new RetryableError(`${model} at ${host} is not answering: ${said}`, { retryAfterMs: retryAfterMs(error) });
  }
  if (says('filtered')) return refusal('filtered', `The content filter of ${model}’s provider refused the request.`);
  if (status === 404 || says('noModel')) {
    return refusal(
      'modelUnknown',
      `The provider does not know the model ${model}. Check its name, the \`api\` setting, and the base URL, which mostly ends in /v1.`,
    );
  }
  if (status === 403)
    return refusal('keyRefused', `The key in ${apiKeyVariable} may not use ${model}. Check its permissions.`);
  return refusal('requestRefused', `${model} refused the request. Check the model’s settings.`);
}
