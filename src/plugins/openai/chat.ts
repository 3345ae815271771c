import { readChat } from './chat-stream.js';
import { CACHE_CONTROL, dataUrl, type Dialect } from './dialect.js';

/** Chat Completions. */
export const chat: Dialect = {
  path: '/chat/completions',
  list: 'messages',
  origin: ({ baseUrl }) => `chat ${baseUrl}`,

  options: ({ model, reasoningEffort }, { streamOptions }, tools) => ({
    model,
    stream: true,
    stream_options: streamOptions ? { include_usage: true } : undefined,
    reasoning_effort: reasoningEffort || undefined,
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  }),

  user(text, images) {
    const pictures = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }));
    return { role: 'user', content: images.length ? [{ type: 'text', text }, ...pictures] : text };
  },

  answer({ text, calls }, { fields, callFields }, { reasoningPlaceholder, signaturePlaceholder }) {
    const isSigned = fields?.reasoning_details || callFields?.some((each) => each.extra_content);
    const signature = signaturePlaceholder &&
      !isSigned && { extra_content: { google: { thought_signature: signaturePlaceholder } } };
    const toolCalls = calls.map((call, index) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: call.arguments },
      ...signature,
      ...callFields?.[index],
    }));
    const reasoning = reasoningPlaceholder && !fields?.reasoning_content && { reasoning_content: reasoningPlaceholder };
    const message = { role: 'assistant', content: text || null, ...fields, ...reasoning };
    return [{ ...message, tool_calls: toolCalls.length ? toolCalls : undefined }];
  },

  result: ({ callId, text }) => ({ role: 'tool', tool_call_id: callId, content: text }),

  cacheable(item, marked) {
    const { role, content } = item as { role: string; content: string | object[] };
    if (role === 'assistant') return item;
    const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    return { ...item, content: marked ? parts.with(-1, { ...parts.at(-1), cache_control: CACHE_CONTROL }) : parts };
  },

  read: readChat,
};
