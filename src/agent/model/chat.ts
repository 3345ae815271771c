import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { ToolCall, Usage } from '../../domain/transcript.js';
import { dataUrl, type Dialect } from './dialect.js';

type Fields = Record<string, unknown>;
type CallDelta = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown };
type Gathered = ToolCall & { index?: number; fields: Fields };

const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_details'];

function gatherReasoning(fields: Fields, delta: Fields): void {
  for (const name of REASONING_FIELDS) {
    const [sofar, piece] = [fields[name], delta[name]];
    if (typeof piece === 'string') fields[name] = (typeof sofar === 'string' ? sofar : '') + piece;
    else if (Array.isArray(piece)) fields[name] = [sofar ?? [], piece].flat();
  }
}

function gatherCall(calls: Gathered[], { index, id, function: called, extra_content }: CallDelta): void {
  let call = calls.findLast((earlier) => earlier.index === index);
  // Some providers give every call the same index, or none.
  if (!call || (called?.name && id && call.id && id !== call.id)) {
    calls.push((call = { index, id: '', name: '', arguments: '', fields: {} }));
  }
  call.id ||= id ?? '';
  call.name ||= called?.name ?? '';
  const piece: unknown = called?.arguments ?? '';
  call.arguments += typeof piece === 'string' ? piece : JSON.stringify(piece);
  // Gemini signs its reasoning here.
  if (extra_content) call.fields = { extra_content };
}

function usageOf(usage: NonNullable<ChatCompletionChunk['usage']> & { prompt_cache_hit_tokens?: number }): Usage {
  return {
    inputTokens: usage.prompt_tokens ?? 0,
    cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    outputTokens: usage.completion_tokens ?? 0,
  };
}

/** Chat Completions. */
export const chat: Dialect = {
  path: '/chat/completions',
  list: 'messages',
  origin: ({ provider }) => `chat ${provider}`,

  options: ({ model, reasoningEffort }, tools) => ({
    model,
    stream: true,
    stream_options: { include_usage: true },
    reasoning_effort: reasoningEffort || undefined,
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  }),

  user(text, images) {
    const pictures = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }));
    return { role: 'user', content: images.length ? [{ type: 'text', text }, ...pictures] : text };
  },

  answer({ text, calls }, { fields, callFields }) {
    const made = calls.map((call, index) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: call.arguments },
      ...callFields?.[index],
    }));
    return [{ role: 'assistant', content: text || null, ...fields, tool_calls: made.length ? made : undefined }];
  },

  result: ({ callId, text }) => ({ role: 'tool', tool_call_id: callId, content: text }),

  async read(events, origin) {
    const fields: Fields = {};
    const gathered: Gathered[] = [];
    let text = '';
    let finish: string | undefined;
    let usage: Usage | undefined;
    for await (const chunk of events as AsyncIterable<Partial<ChatCompletionChunk>>) {
      const { delta = {}, finish_reason } = chunk.choices?.[0] ?? {};
      text += delta?.content ?? delta?.refusal ?? '';
      gatherReasoning(fields, { ...delta });
      for (const call of delta?.tool_calls ?? []) gatherCall(gathered, call);
      finish ||= finish_reason ?? undefined;
      if (chunk.usage) usage = usageOf(chunk.usage);
    }
    if (!finish || ['error', 'insufficient_system_resource'].includes(finish)) return undefined;
    const calls = gathered.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
    return {
      role: 'assistant',
      text,
      calls,
      usage,
      reasoning: { origin, fields, callFields: gathered.map((call) => call.fields) },
    };
  },
};
