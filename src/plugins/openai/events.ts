import { _iterSSEMessages as serverSentEvents } from 'openai/core/streaming';
import { DONE } from './dialect.js';
import { streamError } from './errors.js';

function parseEvents(json: string, name?: string | null): object[] {
  const events = [JSON.parse(json) ?? []].flat() as { error?: unknown }[];
  for (const event of events) if (event.error || name === 'error') throw streamError(event.error ?? event);
  return events;
}

/**
 * The events of a provider's response. `onBytes` is called whenever anything arrives, keep-alive comments too.
 * The SDK's own stream hides those, and the closing `[DONE]`.
 */
export async function* readEvents(
  response: Response,
  request: AbortController,
  onBytes: () => void,
): AsyncGenerator<object> {
  const watch = new TransformStream({
    transform(bytes, controller) {
      onBytes();
      controller.enqueue(bytes);
    },
  });
  let body = new Response(response.body?.pipeThrough(watch));
  // Some servers answer in one piece though they were asked to stream, and others label a stream as JSON.
  if (response.headers.get('content-type')?.includes('json')) {
    const text = await body.text();
    if (/^\s*[[{]/.test(text)) return yield* parseEvents(text);
    body = new Response(text);
  }
  for await (const { event, data } of serverSentEvents(body, request)) {
    if (data.startsWith('[DONE]')) yield DONE;
    else if (data.trim()) yield* parseEvents(data, event);
  }
}
