import { APIError } from 'openai';
import { Exhausted, messageOf, Outage, Refusal } from '../../domain/failure.js';
import type { Secrets } from '../../domain/secrets.js';
import { oneLine } from '../../domain/text.js';

type Code =
  | 'keyUnset'
  | 'modelUnset'
  | 'keyRefused'
  | 'modelUnknown'
  | 'noBalance'
  | 'noPrice'
  | 'unreachable'
  | 'tooLong'
  | 'requestRefused';

/** `code` is that of the setup problem, or of the model's health. `said` is what the provider said. */
export class ModelRefusal extends Refusal {
  constructor(
    readonly code: Code,
    message: string,
    readonly said = '',
  ) {
    super(message);
  }
}

/** A call that was not made, because a budget is spent. The message is the line for people. */
export class OverBudget extends Exhausted {}

/** The provider is up, but the model took too long or gave no valid answer. */
export class NoAnswer extends Outage {}

/** Whether no request can succeed until an operator mends the key, the balance, or the model's name, address or price. */
export function needsOperator(error: unknown): boolean {
  return error instanceof ModelRefusal && error.code !== 'tooLong' && error.code !== 'requestRefused';
}

export function isTooLong(error: unknown): error is ModelRefusal {
  return error instanceof ModelRefusal && error.code === 'tooLong';
}

/** The model's context in tokens, where the refusal names it. */
export function statedLimit({ said }: ModelRefusal): number {
  const [, before, after] =
    /context (?:length|window|size)(?: is| of)?(?: only)? \(?(\d{3,})|> (\d{3,}) maximum/i.exec(said) ?? [];
  return Number(before ?? after ?? Infinity);
}

const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input|context|request) (is )?too (long|large)|maximum (prompt|input) length|input token count|reduce the length|exceeded model token limit|range of input length/i;
const NO_BALANCE = /insufficient[ _](quota|balance|credits?|funds)|credit balance is too low|billing_hard_limit/i;
const NO_MODEL =
  /model_not_found|(unknown|invalid|no such|not a valid) model|model\b.{0,100}\bnot (exist|found)|supported (api )?model names/i;
const PICTURE = /image|\bvision (is|input)|support vision|multi-?modal|content.{0,20} must be a string/i;

export function isAboutPictures(error: unknown): boolean {
  if (!(error instanceof ModelRefusal)) return false;
  // 413 is about bytes, not tokens, and nearly all of those are the pictures'.
  return error.code === 'tooLong' ? error.said.startsWith('413') : PICTURE.test(error.said);
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const ms = Number(headers?.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return ms > 0 ? ms : undefined;
}

function rootCause(error: unknown): string {
  const cause = (error as { cause?: unknown } | null)?.cause;
  return (cause ? rootCause(cause) : '') || messageOf(error);
}

/** Whatever a provider, or the way to it, threw: as an `Outage` or a `ModelRefusal`. */
export function modelFailure(
  error: unknown,
  { model, apiKeyVariable, client }: { model: string; apiKeyVariable: string; client: { baseURL: string } },
  secrets: Secrets,
): Error {
  if (error instanceof Outage) return error;
  const { host } = new URL(client.baseURL);
  const said = oneLine(secrets.mask(rootCause(error)), 400);
  if (!(error instanceof APIError) || !(error.status || error.error)) {
    return new Outage(`The model provider at ${host} gave no answer: ${said}. Check the base URL and the network.`);
  }
  // An error inside a stream has no status, though some providers put one in its code.
  const status = Number(error.status ?? error.code) || (/invalid/.test(`${error.code} ${error.type}`) ? 400 : 500);
  const words = `${error.code} ${error.type} ${said}`;
  const refusal = (code: Code, advice: string) => new ModelRefusal(code, `${advice} The provider said: ${said}`, said);

  if (status === 402 || NO_BALANCE.test(words)) {
    return refusal('noBalance', 'The model provider’s balance or quota is used up. Add credit, then retry.');
  }
  // What a provider says of a wrong key often holds a part of it.
  if (status === 401) {
    return new ModelRefusal(
      'keyRefused',
      `The model provider refused the key. Set ${apiKeyVariable} to a valid one, and restart.`,
    );
  }
  if (status === 413 || (status !== 429 && TOO_LONG.test(words)))
    return refusal('tooLong', `The request is too long for ${model}.`);
  if ([408, 409, 429].includes(status) || (status >= 500 && !/image input/i.test(said))) {
    return new Outage(`${model} at ${host} is not answering: ${said}`, { retryAfterMs: retryAfterMs(error.headers) });
  }
  if (status === 404 || NO_MODEL.test(words)) {
    return refusal(
      'modelUnknown',
      `The provider does not know the model ${model}. Check its name, the \`api\` setting, and the base URL, which mostly ends in /v1.`,
    );
  }
  if (status === 403)
    return refusal('keyRefused', `The key in ${apiKeyVariable} may not use ${model}. Check its permissions.`);
  return refusal('requestRefused', `${model} refused the request. Check the model’s settings.`);
}
