import { createHash } from 'node:crypto';
import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { callName, type CallOutcome, type CallRef } from '../../domain/executor/step.js';
import { entryKey, isCallCut, type ToolCall } from '../../domain/executor/transcript.js';
import { clip } from '../../domain/text/excerpt.js';
import type { ToolContext, ToolResult } from '../../ports/tool.js';
import type { Services } from '../services.js';
import { listTools } from '../tools/list.js';
import { MAX_RESULT } from '../tools/tool.js';
import { loadAnswer } from './answer-step.js';
import { writeSubagentBriefing } from './briefing.js';

const CUT_SHORT =
  'your answer reached the output limit and was cut short in this call, so it was not run. Send less at once: write a long file in parts.';
const MALFORMED =
  'the arguments were not a valid JSON object, so nothing ran. If they were cut off, send less at once.';

type StoredCall = ToolCall & { isCut: boolean };

export async function loadCall(services: Pick<Services, 'store'>, call: CallRef): Promise<StoredCall> {
  const answer = await loadAnswer(services.store, call);
  const toolCall = answer?.calls[call.index];
  if (!answer || !toolCall) throw new PermanentError(`Ticket ${call.ticket} has no stored call ${callName(call)}.`);
  return { ...toolCall, isCut: isCallCut(answer, call.index) };
}

export async function loadOutcome({ store }: Pick<Services, 'store'>, call: CallRef): Promise<CallOutcome | undefined> {
  const stored = await store.transcripts.get(call, entryKey.result(call));
  return stored?.entry.role === 'tool' ? stored.entry.outcome : undefined;
}

function hashCall(call: CallRef, { name, arguments: args }: ToolCall, text: string): string {
  // A result may name its own job, which would make a repeated call look new.
  const result = text.replace(new RegExp(`\\b${callName(call)}\\b`, 'g'), '');
  return createHash('sha256').update(`${name}\n${args}\n${result}`).digest('base64url').slice(0, 12);
}

/** Stores a call's result, unless it has one. */
export async function storeResult(
  services: Pick<Services, 'secrets' | 'store'>,
  call: CallRef,
  toolCall: ToolCall,
  result: ToolResult,
): Promise<CallOutcome> {
  const { images, effect, waited } = result;
  // Masked before it is clipped, since half a secret is not recognized.
  const text = clip(services.secrets.mask(result.text), MAX_RESULT) || '(empty)';
  const outcome = { ...(effect && { effect }), ...(!waited && { fingerprint: hashCall(call, toolCall, text) }) };
  const entry = { role: 'tool' as const, callId: toolCall.id, text, images, outcome };
  const added = await services.store.transcripts.append(call, entryKey.result(call), entry);
  return added ? outcome : ((await loadOutcome(services, call)) ?? outcome);
}

/** A `PermanentError` from here is the call's result. */
async function runTool(
  services: Services,
  call: CallRef,
  stored: StoredCall,
  signal: AbortSignal,
): Promise<ToolResult> {
  if (stored.isCut) throw new PermanentError(CUT_SHORT);
  const { effects, tickets } = services.store;
  const ticket = await tickets.get(call.ticket);
  const tools = await listTools(services, ticket.repository, call.transcript);
  const tool = tools.find(({ name }) => name === stored.name);
  const names = tools.map(({ name }) => name).join(', ');
  if (!tool) throw new PermanentError(`there is no tool ${stored.name}. There are: ${names}.`);
  if (stored.malformed) throw new PermanentError(MALFORMED);
  const args = tool.parameters.safeParse(JSON.parse(stored.arguments));
  if (!args.success) throw new PermanentError(`invalid arguments, so nothing ran.\n${z.prettifyError(args.error)}`);
  const claims: ToolContext['claims'] = {
    has: async (key) => Boolean(await effects.get(key)),
    add: (key, deadline) => effects.claim(key, ticket.id, deadline),
  };
  signal.throwIfAborted();
  return tool.run(args.data, { services, ticket, call, callKey: `${ticket.id}:${callName(call)}`, claims, signal });
}

/** Runs one call of a stored answer, unless it has a result. A `delegated` call gets its result from `finishDelegation`. */
export async function runCall(services: Services, call: CallRef, signal: AbortSignal): Promise<CallOutcome> {
  const earlier = await loadOutcome(services, call);
  if (earlier) return earlier;
  const stored = await loadCall(services, call);
  const result = await runTool(services, call, stored, signal).catch((error: unknown): ToolResult => {
    if (!(error instanceof PermanentError)) throw error;
    return { text: `Error: ${error.message}` };
  });
  if (result.effect?.kind !== 'delegated') return storeResult(services, call, stored, result);
  await writeSubagentBriefing(services, call, result.text);
  return { effect: result.effect };
}
