import { estimateTextTokens, estimateEntryTokens } from '../../domain/executor/compaction.js';
import { RetryableError } from '../../domain/errors.js';
import { wasPromptCut } from '../../domain/executor/prompt-cut.js';
import { oneLine } from '../../domain/text/shorten.js';
import { listImages, type AnswerEntry, type Usage } from '../../domain/executor/transcript.js';
import type { Reading } from './dialect.js';
import type { Endpoint, ModelServices } from './endpoint.js';
import { isAboutPictures, ModelError, NoAnswer } from './errors.js';
import { checkPrice, findCost, noteReportedCost } from './price.js';
import { classifyFinish, learnTraits, findTraits } from './providers.js';
import { offerOf, refusedPictures, type Question } from './request.js';
import { streamAnswer } from './stream.js';

export type ModelAnswer = AnswerEntry & { usage: Usage };

export interface Attempt {
  signal: AbortSignal;
  /** Pays for an answer that cannot be used. The caller counts a good one, as it stores it. */
  ticket?: number;
}

/** Learns from a refusal what to send otherwise, and says whether that is anything new. */
function adapt(error: unknown, endpoint: Endpoint, { entries }: Question): boolean {
  if (!(error instanceof ModelError)) return false;
  if (learnTraits(endpoint, error.said)) return true;
  if (!isAboutPictures(error) || !endpoint.vision) return false;
  const pictured = entries.filter((entry) => listImages(entry).length && !refusedPictures.has(entry));
  for (const entry of pictured) refusedPictures.add(entry);
  return pictured.length > 0;
}

async function read(
  services: ModelServices,
  endpoint: Endpoint,
  question: Question,
  signal: AbortSignal,
): Promise<Reading> {
  const traitsSent = JSON.stringify(findTraits(endpoint));
  try {
    return await streamAnswer(endpoint, question, services.secrets, signal);
  } catch (error) {
    // A request beside this one may have learned the same thing first.
    const isOutdated = error instanceof ModelError && traitsSent !== JSON.stringify(findTraits(endpoint));
    if (!adapt(error, endpoint, question) && !isOutdated) throw error;
    return read(services, endpoint, question, signal);
  }
}

/** Budgets must hold with a provider that counts nothing, too. */
function estimatedUsage({ system, entries, tools }: Question, answer: AnswerEntry): Usage {
  const fixed = estimateTextTokens(system + JSON.stringify(tools.map(offerOf)));
  const inputTokens = entries.reduce((sum, entry) => sum + estimateEntryTokens(entry), fixed);
  return { inputTokens, cachedTokens: 0, outputTokens: estimateEntryTokens(answer) };
}

/** Why what came back must not be acted on, if that is so. */
function faultOf(endpoint: Endpoint, question: Question, { finishReason, usage }: Reading): Error | undefined {
  const { model } = endpoint;
  if (!finishReason) {
    return new RetryableError(
      `The answer of ${model} broke off, or was no stream of events. If that lasts, check the base URL.`,
    );
  }
  const reason = oneLine(finishReason, 80);
  const finish = classifyFinish(finishReason);
  if (finish === 'failed') return new RetryableError(`The provider of ${model} failed while it answered (${reason}).`);
  if (finish === 'rejected')
    return new NoAnswer(`The provider of ${model} filtered or rejected the answer (${reason}).`);

  const { cutsPrompts } = findTraits(endpoint);
  if (!usage || !wasPromptCut(question, usage.inputTokens, Boolean(cutsPrompts))) return undefined;
  return new ModelError(
    'promptCut',
    `The server of ${model} cut the prompt to its context window: it read only ${usage.inputTokens} tokens, so its answer was not used. ${cutsPrompts ?? 'Raise the server’s context length (for Ollama, OLLAMA_CONTEXT_LENGTH)'}, and set contextTokens to no more than that.`,
  );
}

/** One model's answer, with its cost. Its calls are as the model wrote them. */
export async function requestAnswer(
  services: ModelServices,
  endpoint: Endpoint,
  question: Question,
  { signal, ticket }: Attempt,
): Promise<ModelAnswer> {
  await checkPrice(endpoint);
  const reading = await read(services, endpoint, question, signal);
  const { answer, finishReason, usage: reported } = reading;
  learnTraits(endpoint, reading.fingerprint ?? '');
  const counted = reported?.inputTokens ? reported : { ...estimatedUsage(question, answer), cost: reported?.cost };
  const { inputTokens, cachedTokens, outputTokens } = counted;
  const usage = { inputTokens, cachedTokens, outputTokens, cost: await findCost(endpoint, counted) };

  const fault = faultOf(endpoint, question, reading);
  if (fault) {
    if (reported?.inputTokens) await services.store.usage.add(usage, ticket);
    throw fault;
  }
  noteReportedCost(endpoint, reported);
  const cutShort = classifyFinish(finishReason ?? '') === 'cut';
  return { ...answer, model: endpoint.model, usage, ...(cutShort && { cutShort }) };
}
