import type { Dispatcher } from 'undici';
import { RetryableError } from '../../domain/errors.js';
import type { ModelRequest } from '../../ports/model-api.js';
import type { Endpoint, StreamResult } from './dialect.js';
import { translateError } from './errors.js';
import { readEvents } from './events.js';
import { buildBody, chooseDialect } from './request.js';

/** Far more than any model's longest answer, at one token to an event. */
const MAX_EVENTS = 1_000_000;
/** A gateway may go on sending keep-alives for a request that its provider has lost. */
const ONLY_KEEP_ALIVES_MS = 3_600_000;

/** Node's `fetch` gives up by itself after this much silence. */
const FETCH_SILENCE_MS = 300_000;

/** The global dispatcher, which knows the operator's proxy, without its time limits. */
async function untimedDispatcher(): Promise<object> {
  const { getGlobalDispatcher } = await import('undici');
  const dispatch: Dispatcher['dispatch'] = (options, handler) =>
    getGlobalDispatcher().dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  return { dispatch };
}

/** Sends one request and reads its stream to the end. */
export async function streamAnswer(
  endpoint: Endpoint,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<StreamResult> {
  signal.throwIfAborted();
  const { sdk, model, silenceMs } = endpoint;
  const dialect = chooseDialect(endpoint);
  const body = buildBody(request, endpoint);
  const controller = new AbortController();
  const abort = () => controller.abort(signal.reason);
  signal.addEventListener('abort', abort);
  const abortAfter = (ms: number, what: string) =>
    setTimeout(() => controller.abort(new RetryableError(`${model} ${what} for ${ms / 1000} s.`)), ms);
  const silence = abortAfter(silenceMs, 'was silent');
  const stall = abortAfter(ONLY_KEEP_ALIVES_MS, 'sent only keep-alives');

  async function* watchEvents(response: Response) {
    let count = 0;
    for await (const event of readEvents(response, controller, () => silence.refresh())) {
      if (++count > MAX_EVENTS) throw new RetryableError(`The answer of ${model} did not end.`);
      stall.refresh();
      yield event;
    }
  }

  try {
    const fetchOptions = silenceMs > FETCH_SILENCE_MS ? ({ dispatcher: await untimedDispatcher() } as object) : {};
    const headers = { 'content-type': 'application/json' };
    const options = { body, headers, fetchOptions, stream: true, timeout: ONLY_KEEP_ALIVES_MS };
    const response = await sdk.post(dialect.path, { ...options, signal: controller.signal }).asResponse();
    return await dialect.read(watchEvents(response), dialect.origin(endpoint));
  } catch (error) {
    controller.signal.throwIfAborted();
    throw translateError(error, endpoint);
  } finally {
    clearTimeout(silence);
    clearTimeout(stall);
    signal.removeEventListener('abort', abort);
  }
}
