import { APIError } from 'openai';
import { messageOf, RetryableError } from '../../domain/errors.js';
import { oneLine } from '../../domain/text/shorten.js';
import { DAY_MS } from '../../domain/time.js';
import { ModelError } from '../../ports/model-api.js';
import type { Endpoint } from './dialect.js';
import { ERROR_WORDS } from './providers.js';

/** Caps a provider's Retry-After, so that it always makes a valid date. */
const LONGEST_WAIT_MS = 365 * DAY_MS;

/** A provider's refusal, with its own words and status, from which the client learns what to send instead. */
export class ProviderError extends ModelError {
  constructor(
    code: ModelError['code'],
    advice: string,
    readonly providerMessage: string,
    readonly status: number,
  ) {
    const limit = ERROR_WORDS.limit.exec(providerMessage)?.slice(1).find(Boolean);
    super(code, `${advice} The provider said: ${providerMessage}`, Number(limit ?? Infinity));
  }
}

export function isAboutPictures({ code, status, providerMessage }: ProviderError): boolean {
  // 413 is about bytes, not tokens, and nearly all of those are the pictures'.
  return code === 'tooLong' ? status === 413 : ERROR_WORDS.picture.test(providerMessage);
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

function readRetryAfterMs({ headers, error }: APIError): number | undefined {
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
function readStatus({ status, code, type }: APIError): number {
  if (status) return status;
  if (/^[45]\d\d$/.test(`${code}`)) return Number(code);
  if (/rate_limit/.test(`${code} ${type}`)) return 429;
  return /invalid|content_(filter|policy)|authentication/.test(`${code} ${type}`) ? 400 : 500;
}

/** What a provider said. A gateway may put its provider's own words beside a vague message of its own. */
function readProviderMessage(error: unknown): string {
  const { raw } = (error as { error?: { metadata?: { raw?: unknown } } } | null)?.error?.metadata ?? {};
  return typeof raw === 'string' ? `${readRootCause(error)}: ${raw}` : readRootCause(error);
}

function readRootCause(error: unknown): string {
  const cause = (error as { cause?: unknown } | null)?.cause;
  return (cause ? readRootCause(cause) : '') || messageOf(error);
}

/** Turns a failure of the provider or the network into a `RetryableError` or a `ModelError`. */
export function translateError(error: unknown, { model, apiKeyVariable, address, secrets }: Endpoint): Error {
  if (error instanceof RetryableError) return error;
  const { host } = new URL(address);
  const said = oneLine(secrets.mask(readProviderMessage(error)), 400);
  if (!(error instanceof APIError) || !(error.status || error.error)) {
    return new RetryableError(
      `The model provider at ${host} gave no answer: ${said}. Check the base URL and the network.`,
    );
  }
  const status = readStatus(error);
  const says = (kind: keyof typeof ERROR_WORDS) => ERROR_WORDS[kind].test(`${error.code} ${error.type} ${said}`);
  const refusal = (code: ModelError['code'], advice: string) => new ProviderError(code, advice, said, status);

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
    return new RetryableError(`${model} at ${host} is not answering: ${said}`, {
      retryAfterMs: readRetryAfterMs(error),
    });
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
