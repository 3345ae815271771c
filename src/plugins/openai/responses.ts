import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { AnswerEntry } from '../../domain/executor/transcript.js';
import { CACHE_CONTROL, dataUrl, type Dialect } from './dialect.js';
import { streamError } from './errors.js';
import { readUsage } from './usage.js';

function toAnswer(items: ResponseOutputItem[], origin: string): AnswerEntry {
  const content = items.flatMap((item) => (item.type === 'message' ? (item.content ?? []) : []));
  // A call's arguments are kept once, in `calls`.
  const kept = items.map((item) => (item.type === 'function_call' ? { type: item.type, id: item.id } : { ...item }));
  return {
    role: 'assistant',
    text: content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''),
    calls: items
      .filter((item) => item.type === 'function_call')
      .map((call) => ({ id: call.call_id ?? '', name: call.name ?? '', arguments: call.arguments ?? '' })),
    reasoning: { origin, items: kept },
  };
}

/** The Responses API, with nothing stored at the provider. */
export const responses: Dialect = {
  path: '/responses',
  list: 'input',
  // Only the model that encrypted its reasoning is sure to read it.
  origin: ({ baseUrl, model }) => `responses ${baseUrl} ${model}`,

  options: ({ model, reasoningEffort }, { encryptedReasoning, cacheMarks }, tools) => ({
    model,
    stream: true,
    store: false,
    include: encryptedReasoning ? ['reasoning.encrypted_content'] : undefined,
    cache_control: cacheMarks ? CACHE_CONTROL : undefined,
    reasoning: reasoningEffort ? { effort: reasoningEffort } : undefined,
    tools: tools.length ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
  }),

  user(text, images) {
    const pictures = images.map((image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }));
    return { role: 'user', content: images.length ? [{ type: 'input_text', text }, ...pictures] : text };
  },

  answer({ text, calls }, { items }) {
    const callItems = calls.map((call) => ({
      type: 'function_call',
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    }));
    if (!items) return [...(text ? [{ role: 'assistant', content: text }] : []), ...callItems];
    // Reasoning is refused without the item that followed it.
    const whole = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
    return whole.map((item) => (item.type === 'function_call' ? { ...item, ...callItems.shift() } : item));
  },

  result: ({ callId, text }) => ({ type: 'function_call_output', call_id: callId, output: text }),

  async read(events, origin) {
    const items: ResponseOutputItem[] = [];
    let response: Response | undefined;
    for await (const event of events as AsyncIterable<ResponseStreamEvent>) {
      if (event.type === 'error') throw streamError(event);
      if (event.type === 'response.failed') throw streamError(event.response.error ?? {});
      if (event.type === 'response.output_item.done') items.push(event.item);
      if (event.type === 'response.completed' || event.type === 'response.incomplete') ({ response } = event);
      // A server that does not stream sends the response itself.
      else if ('output' in event && 'status' in event) response = event as unknown as Response;
    }
    return {
      answer: toAnswer(response?.output?.length ? response.output : items, origin),
      finishReason: response && (response.incomplete_details?.reason ?? response.status ?? 'completed'),
      usage: response?.usage ? readUsage(response.usage) : undefined,
    };
  },
};
