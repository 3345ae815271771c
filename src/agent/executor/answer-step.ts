import { normalizeCalls } from '../../domain/executor/calls.js';
import { estimateTextTokens, estimateEntryTokens, sumEntryTokens } from '../../domain/executor/compaction.js';
import { RetryableError } from '../../domain/errors.js';
import type { StepRef } from '../../domain/executor/step.js';
import { entryKey, type AnswerEntry } from '../../domain/executor/transcript.js';
import type { ModelAnswer } from '../model/answer.js';
import { askForTicket } from '../model/ask.js';
import { isTooLong, NoAnswer } from '../model/errors.js';
import { estimateFixedTokens } from '../model/question.js';
import type { Services } from '../services.js';
import { ModelError } from '../../ports/model-api.js';
import type { ToolDefinition } from '../../ports/tool.js';
import { compactTranscript, contextFullError } from './compact.js';
import { closeOpenCalls } from './open-calls.js';
import { storePaidResult } from '../model/paid-result.js';
import { buildSystemPrompt } from './system-prompt.js';
import type { Window, WindowCache } from './window.js';

/** The share of the context at which a transcript is compacted. The rest is for the answer, and the estimate's error. */
const FULL = 0.8;
const LEAST_ROOM = 500;
/** A filter that rejects this many answers to one request will reject the next too, and each is paid for. */
const MOST_REJECTIONS = 5;

const rejections = new WeakMap<Window, { lastId: number; count: number }>();

interface Thought {
  answer: ModelAnswer;
  /** The last entry that the model read. */
  lastId: number;
}

export async function loadAnswer({ store }: Services, ref: StepRef): Promise<AnswerEntry | undefined> {
  const stored = await store.transcripts.get(ref, entryKey.answer(ref.step));
  return stored?.entry.role === 'assistant' ? stored.entry : undefined;
}

/** `error` itself, to be tried again, unless the provider has rejected too many answers at this point. */
function countRejection(window: Window, error: NoAnswer): Error {
  const { lastId } = window;
  const earlier = rejections.get(window);
  const count = (earlier?.lastId === lastId ? earlier.count : 0) + 1;
  rejections.set(window, { lastId, count: count % MOST_REJECTIONS });
  if (count < MOST_REJECTIONS) return error;
  return new ModelError(
    'filtered',
    `${error.message} That happened ${count} times in a row. Reword the request, or choose another model.`,
  );
}

async function askWithCompaction(
  services: Services,
  windows: WindowCache,
  ref: StepRef,
  tools: ToolDefinition[],
  signal: AbortSignal,
): Promise<Thought> {
  const { store } = services;
  const [settings, { config }] = await Promise.all([store.settings.get('executor'), store.instructions.latest()]);
  let window = await closeOpenCalls(store.transcripts, windows, ref);
  const system = buildSystemPrompt(ref.transcript, config, window.skills);

  const roomIn = (limit: number) =>
    limit - estimateFixedTokens({ system, tools }) - estimateEntryTokens(window.first.entry);
  const compactTo = async (room: number) => {
    const done = await compactTranscript({ services, ref, window, room: Math.max(LEAST_ROOM, room), signal });
    window = await windows.of(ref);
    return done;
  };
  const { contextTokens } = settings;
  // Where the briefing is what fills the context, a summary at every step would gain nothing.
  if (window.tokens > contextTokens * FULL && countCompactableTokens(window) > contextTokens / 4) {
    await compactTo(Math.min(roomIn(contextTokens), countCompactableTokens(window) / FULL));
  }

  // Each pass stores a summary, and a step has only a few keys for those.
  for (;;) {
    try {
      const { lastId } = window;
      const question = { system, entries: window.toRead(), tools, continues: true };
      const answer = await askForTicket(services, ref.ticket, question, signal);
      return { answer: { ...answer, calls: normalizeCalls(answer.calls, window.callIds) }, lastId };
    } catch (error) {
      if (error instanceof NoAnswer) throw countRejection(window, error);
      if (!isTooLong(error)) throw error;
      const room = Math.min(roomIn(Math.min(error.tokenLimit, contextTokens)), countCompactableTokens(window) * FULL);
      if (!(await compactTo(room))) throw contextFullError();
    }
  }
}

/** The tokens that compaction can reduce. */
function countCompactableTokens({ entries, summary }: Window): number {
  return sumEntryTokens(entries) + estimateTextTokens(summary);
}

/** The model's answer at a step: the stored one, or a new one, stored. */
export async function answerStep(
  services: Services,
  windows: WindowCache,
  ref: StepRef,
  tools: ToolDefinition[],
  signal: AbortSignal,
): Promise<AnswerEntry> {
  const earlier = await loadAnswer(services, ref);
  if (earlier) return earlier;

  const { answer, lastId } = await askWithCompaction(services, windows, ref, tools, signal);
  const stored = await storePaidResult(services, signal, async ({ transcripts, usage }) => {
    await usage.add(answer.usage, ref.ticket);
    // An attempt that was given up on may end late, and must not put its answer among later steps.
    const overtaken = (await transcripts.after(ref, lastId, 1)).length > 0;
    return !overtaken && transcripts.append(ref, entryKey.answer(ref.step), answer);
  });
  const standing = stored ? answer : await loadAnswer(services, ref);
  if (!standing) throw new RetryableError('The transcript went on while the model was answering.');
  return standing;
}
