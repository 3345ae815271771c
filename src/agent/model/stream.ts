import { tokensIn, tokensOf } from '../../domain/compaction.js';
import { Outage } from '../../domain/failure.js';
import type { Secrets } from '../../domain/secrets.js';
import type { AnswerEntry, Usage } from '../../domain/transcript.js';
import type { Endpoint } from './endpoint.js';
import { modelFailure } from './errors.js';
import { DIALECTS, requestBody, type Question } from './request.js';

/** Far more than any model's longest answer, at one token to an event. */
const MAX_EVENTS = 1_000_000;

export type ModelAnswer = AnswerEntry & { usage: Usage };

/** One request, and its whole answer. */
export async function streamAnswer(
  endpoint: Endpoint,
  question: Question,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<ModelAnswer> {
  signal.throwIfAborted();
  const { client, model, silenceMs } = endpoint;
  const dialect = DIALECTS[endpoint.api];
  const body = requestBody(question, endpoint, secrets);
  const request = new AbortController();
  const abandon = () => request.abort(signal.reason);
  signal.addEventListener('abort', abandon);
  const silence = setTimeout(
    () => request.abort(new Outage(`${model} was silent for ${silenceMs / 1000} s.`)),
    silenceMs,
  );

  async function* watched(events: AsyncIterable<unknown>) {
    let count = 0;
    for await (const event of events) {
      if (++count > MAX_EVENTS) throw new Outage(`The answer of ${model} did not end.`);
      silence.refresh();
      yield event;
    }
  }

  try {
    const headers = { 'content-type': 'application/json' };
    const events = await client.post<AsyncIterable<unknown>>(dialect.path, {
      body,
      headers,
      stream: true,
      signal: request.signal,
    });
    const answer = await dialect.read(watched(events), dialect.origin(endpoint));
    if (!answer)
      throw new Outage(
        `The answer of ${model} broke off, or was no stream of events. If that lasts, check the base URL.`,
      );
    // Budgets must hold with a provider that counts nothing, too.
    const usage = answer.usage?.inputTokens ? answer.usage : estimatedUsage(question, answer);
    return { ...answer, model, usage };
  } catch (error) {
    request.signal.throwIfAborted();
    throw modelFailure(error, endpoint, secrets);
  } finally {
    clearTimeout(silence);
    signal.removeEventListener('abort', abandon);
  }
}

function estimatedUsage({ system, entries }: Question, answer: AnswerEntry): Usage {
  const inputTokens = entries.reduce((sum, entry) => sum + tokensOf(entry), tokensIn(system));
  return { inputTokens, cachedTokens: 0, outputTokens: tokensOf(answer) };
}
