import type { Dispatcher } from 'undici';
import { RetryableError } from '../../domain/errors.js';
import type { Secrets } from '../../domain/text/secrets.js';
import type { Reading } from './dialect.js';
import type { Endpoint } from './endpoint.js';
import { modelFailure } from './errors.js';
import { readEvents } from './events.js';
import { dialectOf, requestBody, type Question } from './request.js';

/** Far more than any model's longest answer, at one token to an event. */
const MAX_EVENTS = 1_000_000;
/** A gateway may go on sending keep-alives for a request that its provider has lost. */
const ONLY_KEEP_ALIVES_MS = 3_600_000;

/** Node's `fetch` gives up by itself after this much silence. */
const FETCH_SILENCE_MS = 300_000;

/** The way that requests go anyway, the operator's proxy included, without its time limits. */
async function patientDispatcher(): Promise<object> {
  const { getGlobalDispatcher } = await import('undici');
  const dispatch: Dispatcher['dispatch'] = (options, handler) =>
    getGlobalDispatcher().dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  return { dispatch };
}

/** One request, and all that came back. */
export async function streamAnswer(
  endpoint: Endpoint,
  question: Question,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<Reading> {
  signal.throwIfAborted();
  const { client, model, silenceMs } = endpoint;
  const dialect = dialectOf(endpoint);
  const body = requestBody(question, endpoint, secrets);
  const request = new AbortController();
  const abandon = () => request.abort(signal.reason);
  signal.addEventListener('abort', abandon);
  const giveUpAfter = (ms: number, what: string) =>
    setTimeout(() => request.abort(new RetryableError(`${model} ${what} for ${ms / 1000} s.`)), ms);
  const silence = giveUpAfter(silenceMs, 'was silent');
  const stall = giveUpAfter(ONLY_KEEP_ALIVES_MS, 'sent only keep-alives');

  async function* watched(response: Response) {
    let count = 0;
    for await (const event of readEvents(response, request, () => silence.refresh())) {
      if (++count > MAX_EVENTS) throw new RetryableError(`The answer of ${model} did not end.`);
      stall.refresh();
      yield event;
    }
  }

  try {
    const response = await client
      .post(dialect.path, {
        body,
        headers: { 'content-type': 'application/json' },
        stream: true,
        signal: request.signal,
        timeout: ONLY_KEEP_ALIVES_MS,
        fetchOptions: silenceMs > FETCH_SILENCE_MS ? ({ dispatcher: await patientDispatcher() } as object) : undefined,
      })
      .asResponse();
    return await dialect.read(watched(response), dialect.origin(endpoint));
  } catch (error) {
    request.signal.throwIfAborted();
    throw modelFailure(error, endpoint, secrets);
  } finally {
    clearTimeout(silence);
    clearTimeout(stall);
    signal.removeEventListener('abort', abandon);
  }
}
