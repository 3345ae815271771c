import { createHash } from 'node:crypto';
import { z } from 'zod';
import { clip } from '../../domain/excerpt.js';
import { Refusal } from '../../domain/failure.js';
import { callName, type CallOutcome, type CallRef } from '../../domain/step.js';
import { entryKey, isCallCut, type ToolCall } from '../../domain/transcript.js';
import type { Parts } from '../parts.js';
import { MAX_RESULT, type Tool, type ToolResult } from '../tools/tool.js';
import { briefSubagent } from './briefing.js';
import { storedAnswer } from './think.js';

type StoredCall = ToolCall & { isCut: boolean };

export async function storedCall(parts: Parts, call: CallRef): Promise<StoredCall> {
  const answer = await storedAnswer(parts, call);
  const made = answer?.calls[call.index];
  if (!answer || !made) throw new Refusal(`Ticket ${call.ticket} has no stored call ${callName(call)}.`);
  return { ...made, isCut: isCallCut(answer, call.index) };
}

export async function storedOutcome({ store }: Parts, call: CallRef): Promise<CallOutcome | undefined> {
  const stored = await store.transcripts.get(call, entryKey.result(call));
  return stored?.entry.role === 'tool' ? stored.entry.outcome : undefined;
}

function fingerprint(call: CallRef, made: ToolCall, text: string): string {
  // A result may name its own job, which is all that tells it from the last one.
  const result = text.replace(new RegExp(`\\b${callName(call)}\\b`, 'g'), '');
  return createHash('sha256').update(`${made.name}\n${made.arguments}\n${result}`).digest('base64url').slice(0, 12);
}

/** Stores a call's result. The first one stands. */
export async function storeResult(
  parts: Parts,
  call: CallRef,
  made: ToolCall,
  result: ToolResult,
): Promise<CallOutcome> {
  const { images, effect, waited } = result;
  // Masked before it is clipped, since half a secret is not recognized.
  const text = clip(parts.secrets.mask(result.text), MAX_RESULT) || '(empty)';
  const outcome = { ...(effect && { effect }), ...(!waited && { fingerprint: fingerprint(call, made, text) }) };
  const entry = { role: 'tool' as const, callId: made.id, text, images, outcome };
  const added = await parts.store.transcripts.append(call, entryKey.result(call), entry);
  return added ? outcome : ((await storedOutcome(parts, call)) ?? outcome);
}

async function run(
  parts: Parts,
  tools: Tool[],
  call: CallRef,
  made: StoredCall,
  signal: AbortSignal,
): Promise<ToolResult> {
  if (made.isCut) {
    return {
      text: 'Error: your answer reached the output limit and was cut short in this call, so it was not run. Send less at once: write a long file in parts.',
    };
  }
  const tool = tools.find(({ name }) => name === made.name);
  if (!tool)
    return { text: `Error: there is no tool ${made.name}. There are: ${tools.map(({ name }) => name).join(', ')}.` };
  if (made.malformed) {
    return {
      text: 'Error: the arguments were not a valid JSON object, so nothing ran. If they were cut off, send less at once.',
    };
  }
  const args = tool.parameters.safeParse(JSON.parse(made.arguments));
  if (!args.success) return { text: `Error: invalid arguments, so nothing ran.\n${z.prettifyError(args.error)}` };
  try {
    const ticket = await parts.store.tickets.get(call.ticket);
    signal.throwIfAborted();
    return await tool.run(args.data, { parts, ticket, call, signal });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { text: `Error: ${error.message}` };
  }
}

/** Runs one call of a stored answer, unless it has a result. */
export async function act(parts: Parts, tools: Tool[], call: CallRef, signal: AbortSignal): Promise<CallOutcome> {
  const earlier = await storedOutcome(parts, call);
  if (earlier) return earlier;
  const made = await storedCall(parts, call);
  const result = await run(parts, tools, call, made, signal);
  if (result.effect?.kind !== 'delegated') return storeResult(parts, call, made, result);
  await briefSubagent(parts, call, result.text);
  return { effect: result.effect };
}
