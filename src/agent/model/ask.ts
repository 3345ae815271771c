import type { z } from 'zod';
import { soundCalls } from '../../domain/calls.js';
import { messageOf, Outage } from '../../domain/failure.js';
import type { Secrets } from '../../domain/secrets.js';
import { imagesOf, type AnswerEntry } from '../../domain/transcript.js';
import type { Parts } from '../parts.js';
import { checkBudget } from './budget.js';
import { modelsFor, type Endpoint, type Models } from './endpoint.js';
import { isAboutPictures, isTooLong, ModelRefusal, NoAnswer } from './errors.js';
import { storePaidFor } from './paid-for.js';
import { DIALECTS, quirks, type ModelTool, type Question } from './request.js';
import { streamAnswer, type ModelAnswer } from './stream.js';

/** How long the fallback answers before the first model is tried again. */
const REST_MS = 60_000;
const downUntil = new Map<string, number>();

/** Learns from a refusal what to send otherwise, and says whether that is anything new. */
function adapt(error: unknown, endpoint: Endpoint, { entries }: Question): boolean {
  if (isAboutPictures(error) && endpoint.vision) {
    const pictured = entries.filter((entry) => imagesOf(entry).length && !quirks.refusedPictures.has(entry));
    for (const entry of pictured) quirks.refusedPictures.add(entry);
    return pictured.length > 0;
  }
  // DeepSeek wants reasoning beside every call, also those that another model made.
  const origin = DIALECTS[endpoint.api].origin(endpoint);
  const wanted =
    error instanceof ModelRefusal &&
    /missing.*reasoning_content|reasoning_content.*(passed back|missing)/i.test(error.said);
  if (!wanted || quirks.needsReasoning.has(origin)) return false;
  quirks.needsReasoning.add(origin);
  return true;
}

async function askEndpoint(
  endpoint: Endpoint,
  question: Question,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<ModelAnswer> {
  try {
    return await streamAnswer(endpoint, question, secrets, signal);
  } catch (error) {
    if (!adapt(error, endpoint, question)) throw error;
    return askEndpoint(endpoint, question, secrets, signal);
  }
}

/** One answer: the first model's or, while that is down, the fallback's. Its calls are as the model wrote them. */
export async function ask(
  { first, fallback }: Models,
  question: Question,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<ModelAnswer> {
  if (!fallback) return askEndpoint(first, question, secrets, signal);
  const name = `${first.client.baseURL} ${first.model}`;
  let outage: Outage | undefined;
  if ((downUntil.get(name) ?? 0) <= Date.now()) {
    try {
      return await askEndpoint(first, question, secrets, signal);
    } catch (error) {
      // One that hung until the caller's time was up is down too.
      const timedOut = signal.aborted && (signal.reason as Error | undefined)?.name === 'TimeoutError';
      if (error instanceof Outage || timedOut) downUntil.set(name, Date.now() + REST_MS);
      if (!(error instanceof Outage)) throw error;
      outage = error;
    }
  }
  try {
    return await askEndpoint(fallback(), question, secrets, signal);
  } catch (error) {
    if (signal.aborted || isTooLong(error)) throw error;
    downUntil.delete(name);
    const both = `${outage?.message ?? `${first.model} is down.`} The fallback failed too: ${messageOf(error)}`;
    throw new Outage(both, { retryAfterMs: outage?.retryAfterMs });
  }
}

interface Errand {
  system: string;
  text: string;
  tools: ModelTool[];
  /** For the model alone. Storing what it was paid for may take longer. */
  timeoutSeconds?: number;
}

/** Asks the model of a settings block once, with no transcript, and counts the usage for the day. */
export async function askOnce(
  parts: Parts,
  block: 'executor' | 'eval',
  { system, text, tools, timeoutSeconds }: Errand,
  signal: AbortSignal,
): Promise<ModelAnswer> {
  const question: Question = { system, entries: [{ role: 'user', text }], tools };
  await checkBudget(parts);
  const models = await modelsFor(parts, block);
  const timeout = timeoutSeconds ? AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000)) : undefined;
  const patience = timeout ? AbortSignal.any([signal, timeout]) : signal;
  const answer = await ask(models, question, parts.secrets, patience).catch((error: unknown) => {
    throw timeout?.aborted ? new NoAnswer(`The model did not answer within ${timeoutSeconds} s.`) : error;
  });
  await storePaidFor(parts, signal, ({ usage }) => usage.add(answer.usage));
  return { ...answer, calls: soundCalls(answer.calls) };
}

/** The arguments of the answer's first valid call of `tool`. Having none is a `NoAnswer`: another attempt may. */
export function argumentsFor<Schema extends z.ZodType>(
  tool: { name: string; parameters: Schema },
  { calls }: AnswerEntry,
): z.infer<Schema> {
  for (const call of calls) {
    const parsed = tool.parameters.safeParse(JSON.parse(call.arguments));
    if (call.name === tool.name && !call.malformed && parsed.success) return parsed.data;
  }
  throw new NoAnswer(`The model answered without a valid call of ${tool.name}.`);
}
