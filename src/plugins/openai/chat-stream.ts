import { isJsonObject } from '../../domain/executor/calls.js';
import type { ToolCall } from '../../domain/executor/transcript.js';
import { DONE, type StreamResult } from './dialect.js';
import { streamError } from './errors.js';
import { classifyFinish } from './providers.js';
import { readUsage, type WireUsage } from './usage.js';

type Fields = Record<string, unknown>;
type PartialCall = ToolCall & { index?: number; fields: Fields };

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: unknown;
}

interface Delta extends Fields {
  tool_calls?: CallDelta[];
  function_call?: CallDelta['function'];
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string; usage?: WireUsage; error?: object }[];
  usage?: WireUsage;
  system_fingerprint?: string;
}

const REASONING_TEXTS = ['reasoning_content', 'reasoning'];
const REASONING_BLOCKS = ['reasoning_details', 'thinking_blocks'];
/** The fields of a block that come in pieces. */
const BLOCK_TEXTS = ['text', 'summary', 'thinking'];

/** The text of a `content`, which may be a list of typed parts. */
function extractText(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(extractText).join('');
  const { type = 'text', text } = (content ?? {}) as Fields;
  return (type === 'text' || type === 'output_text') && typeof text === 'string' ? text : '';
}

/** Joins a piece to the block of its index and type. A signed or an encrypted block is whole, and takes no more. */
function mergeBlock(blocks: Fields[], piece: Fields): void {
  const block = blocks.findLast(({ index, type }) => index === piece.index && type === piece.type);
  const hasText = (fields: Fields) => BLOCK_TEXTS.some((name) => fields[name]);
  const isOther = block?.id && piece.id && block.id !== piece.id;
  if (!block || isOther || block.data || (block.signature && hasText(block) && hasText(piece))) {
    blocks.push({ ...piece });
    return;
  }
  for (const [name, value] of Object.entries(piece)) {
    // The piece with the signature may repeat the whole text.
    if (piece.signature && value === block[name]) continue;
    if (BLOCK_TEXTS.includes(name)) block[name] = extractText(block[name]) + extractText(value);
    else if (value || !(name in block)) block[name] = value;
  }
}

function mergeReasoning(fields: Fields, delta: Delta): void {
  for (const name of REASONING_TEXTS) {
    if (typeof delta[name] === 'string') fields[name] = extractText(fields[name]) + delta[name];
  }
  for (const name of REASONING_BLOCKS) {
    const pieces = delta[name];
    if (Array.isArray(pieces)) for (const piece of pieces) mergeBlock((fields[name] ??= []) as Fields[], piece);
  }
}

function mergeCall(calls: PartialCall[], { index, id, function: called, extra_content }: CallDelta): void {
  const given = called?.arguments ?? '';
  const piece = typeof given === 'string' ? given : JSON.stringify(given);
  // Some providers give every call the same index, or give one only with a call's first piece.
  let call =
    calls.findLast((earlier) => earlier.index === index) ??
    (called?.name ? undefined : calls.findLast((earlier) => !id || earlier.id === id));
  if (call?.name && called?.name) {
    const isOther = (id && call.id && id !== call.id) || called.name !== call.name;
    // Others send a call again, whole, once its pieces are out.
    if (!isOther && piece === call.arguments && isJsonObject(piece)) return;
    if (isOther || (piece.startsWith('{') && isJsonObject(call.arguments))) call = undefined;
  }
  if (!call) calls.push((call = { index, id: '', name: '', arguments: '', fields: {} }));
  call.id ||= id ?? '';
  call.name ||= called?.name ?? '';
  call.arguments += piece;
  // A signature of the reasoning behind the call.
  if (extra_content) call.fields = { extra_content };
}

/** Reads a Chat Completions stream, in any of the shapes that servers give it. */
export async function readChat(events: AsyncIterable<unknown>, origin: string): Promise<StreamResult> {
  const fields: Fields = {};
  const partialCalls: PartialCall[] = [];
  const result: Omit<StreamResult, 'answer'> = {};
  let text = '';
  let isClosed = false;
  for await (const chunk of events as AsyncIterable<Chunk>) {
    const choice = chunk.choices?.[0];
    if (choice?.error) throw streamError(choice.error);
    // A `message` is the whole answer, which says nothing new once pieces have come.
    const delta = choice?.delta ?? (text || partialCalls.length ? undefined : choice?.message) ?? {};
    text += extractText(delta.content) + extractText(delta.refusal);
    mergeReasoning(fields, delta);
    const pieces = delta.tool_calls ?? (delta.function_call ? [{ function: delta.function_call }] : []);
    for (const piece of pieces) mergeCall(partialCalls, piece);

    const reason = choice?.finish_reason === 'null' ? undefined : choice?.finish_reason;
    // A later `stop` does not take back a failure.
    if (reason && classifyFinish(result.finishReason ?? 'stop') === 'whole') result.finishReason = reason;
    const usage = chunk.usage ?? choice?.usage;
    if (usage) result.usage = readUsage(usage);
    result.fingerprint ??= chunk.system_fingerprint;
    // The usage comes last, in an event with no choice.
    isClosed ||= chunk === DONE || Boolean(choice ? choice.message : usage);
  }
  const calls = partialCalls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
  // Some servers give no reason. Their answer is whole if they closed the stream, and it does not end halfway.
  const looksWhole = calls.length ? isJsonObject(calls.at(-1)?.arguments ?? '') : text !== '';
  if (isClosed && looksWhole) result.finishReason ??= 'stop';
  const reasoning = { origin, fields, callFields: partialCalls.map((call) => call.fields) };
  return { ...result, answer: { role: 'assistant', text, calls, reasoning } };
}
