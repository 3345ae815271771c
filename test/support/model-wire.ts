// The two provider APIs as the stand-in model speaks them, as strictly as the strictest providers do.

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

/** A Responses request as the Chat Completions one that says the same. */
export function asChat({ input, tools, ...rest }) {
  const messages = [];
  for (const item of input) {
    const last = messages.at(-1);
    const answer = () => (last?.role === 'assistant' ? last : messages[messages.push({ role: 'assistant' }) - 1]);
    if (item.type === 'reasoning') messages.push({ role: 'assistant', reasoning_content: item.encrypted_content });
    else if (item.type === 'function_call') {
      const made = answer();
      (made.tool_calls ??= []).push({ id: item.call_id, function: item });
      // Only a call that names its own item needs the reasoning that came with it.
      if (!item.id) made.reasoning_content ??= 'Not needed.';
    } else if (item.type === 'function_call_output')
      messages.push({ role: 'tool', tool_call_id: item.call_id, content: item.output });
    else if (item.role === 'assistant') answer().content = item.content;
    else messages.push(item);
  }
  return { ...rest, messages, tools: tools?.map((tool) => ({ function: tool })) };
}

export function protocolError({ messages, tool_choice = 'auto', response_format }) {
  if (!['auto', 'none'].includes(tool_choice)) return 'A forced tool_choice is not supported.';
  if (response_format?.type === 'json_schema') return 'This response_format is not supported.';
  const ids = new Set();
  let open = [];
  for (const message of messages) {
    if (!textOf(message).isWellFormed()) return 'The request holds a lone surrogate.';
    if (message.role === 'tool') {
      if (!open.includes(message.tool_call_id)) return 'A tool message must answer a preceding tool call.';
      open = open.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (open.length) break;
    open = (message.tool_calls ?? []).map(({ id }) => id);
    if (message.role === 'assistant' && !open.length && !textOf(message))
      return 'An assistant message needs content or tool calls.';
    if (open.length && !message.reasoning_content)
      return 'The reasoning_content of a tool-calling message must be passed back.';
    for (const { id, function: called } of message.tool_calls ?? []) {
      if (ids.has(id)) return 'Tool call ids must be unique.';
      ids.add(id);
      try {
        JSON.parse(called.arguments);
      } catch {
        return 'Tool call arguments in the history must be valid JSON.';
      }
    }
  }
  return open.length ? 'Every tool call must be followed by its tool message.' : undefined;
}

/** An answer as one body, and as the events of a stream. */
export function chatAnswer({ serial, body, content, calls, tokens }) {
  const tool_calls = calls?.map(({ id, ...called }) => ({ id, type: 'function', function: called }));
  const message = { role: 'assistant', content, reasoning_content: 'Thinking.', tool_calls };
  const finish_reason = calls ? 'tool_calls' : 'stop';
  const usage = {
    prompt_tokens: tokens,
    completion_tokens: 20,
    total_tokens: tokens + 20,
    prompt_tokens_details: { cached_tokens: 0 },
  };
  const head = { id: `chatcmpl-${serial}`, created: Math.floor(Date.now() / 1000), model: body.model };
  const chunk = (fields) => ({ ...head, object: 'chat.completion.chunk', ...fields });
  const delta = (fields, finish = null) => chunk({ choices: [{ index: 0, delta: fields, finish_reason: finish }] });
  const events = [
    delta({ role: 'assistant', content: null, reasoning_content: 'Think' }),
    delta({ reasoning_content: 'ing.' }),
    ...(content ? [delta({ content })] : []),
    ...(calls ?? []).flatMap(({ id, name, arguments: args }, index) => [
      delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: args.slice(0, 5) } }] }),
      delta({ tool_calls: [{ index, function: { arguments: args.slice(5) } }] }),
    ]),
    delta({}, finish_reason),
    ...(body.stream_options?.include_usage ? [chunk({ choices: [], usage })] : []),
  ];
  return {
    whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    events,
  };
}

export function responsesAnswer({ serial, body, content, calls = [], tokens }) {
  const encrypted = body.include?.includes('reasoning.encrypted_content') ? `sealed-${serial}` : undefined;
  const text = [{ type: 'output_text', text: content, annotations: [] }];
  const output = [
    { type: 'reasoning', id: `rs_${serial}`, summary: [], encrypted_content: encrypted },
    ...(content
      ? [{ type: 'message', id: `msg_${serial}`, role: 'assistant', status: 'completed', content: text }]
      : []),
    ...calls.map(({ id, ...called }, index) => ({
      type: 'function_call',
      id: `fc_${serial}_${index}`,
      call_id: id,
      ...called,
    })),
  ];
  const usage = { input_tokens: tokens, output_tokens: 20, input_tokens_details: { cached_tokens: 0 } };
  const whole = { id: `resp_${serial}`, object: 'response', model: body.model, status: 'completed', output, usage };
  const events = [
    { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
    ...output.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
    { type: 'response.completed', response: whole },
  ];
  return { whole, events };
}
