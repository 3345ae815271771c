import { LimitError } from '../../domain/errors.js';
import {
  CHARACTERS_PER_TOKEN,
  formatEntries,
  selectKeptEntries,
  planCompaction,
  estimateTextTokens,
  sumEntryTokens,
} from '../../domain/executor/compaction.js';
import type { StepRef } from '../../domain/executor/step.js';
import { entryKey, type Entry } from '../../domain/executor/transcript.js';
import { clip } from '../../domain/text/excerpt.js';
import type { ModelAnswer } from '../model/answer.js';
import { askForTicket } from '../model/ask.js';
import type { ModelServices } from '../model/endpoint.js';
import { isTooLong, NoAnswer } from '../model/errors.js';
import { storePaidResult } from '../model/paid-result.js';
import type { Question } from '../model/question.js';
import { readPrompt } from '../prompts.js';
import { formatSections } from '../wording.js';
import type { Window } from './window.js';

const PROMPT = readPrompt('compaction');
/** Compactions before one step, over all its attempts. */
const ROUNDS = 3;
const SUMMARY_TOKENS = 4000;

export function contextFullError(): LimitError {
  return new LimitError(
    'The work no longer fits the model’s context, even when summarized. Choose a model with a larger context and retry, or ask again in smaller parts.',
  );
}

interface Compaction {
  services: ModelServices;
  ref: StepRef;
  window: Window;
  /** The tokens available after the briefing. */
  room: number;
  signal: AbortSignal;
}

async function summarize(
  { services, ref, window, room, signal }: Compaction,
  older: Entry[],
): Promise<ModelAnswer | undefined> {
  // The token estimate may be far off, so a request that is too long is sent again much shorter.
  for (const share of [0.75, 0.25, 0.08]) {
    const length = Math.floor(room * share * CHARACTERS_PER_TOKEN);
    const summary = clip(window.summary, length / 2);
    const task = clip(window.first.entry.text, Math.min(4000, length / 8));
    const text = formatSections([
      ['The briefing, in part', task],
      ['The summary so far', summary],
      ['The steps since', formatEntries(older, length - summary.length - task.length)],
    ]);
    try {
      const question: Question = { system: PROMPT, entries: [{ role: 'user', text }], tools: [] };
      return await askForTicket(services, ref.ticket, question, signal);
    } catch (error) {
      if (error instanceof NoAnswer) return undefined;
      if (!isTooLong(error)) throw error;
    }
  }
  throw contextFullError();
}

/** Stores a summary in place of the earlier steps. Says whether it did: it does not if that would gain nothing. */
export async function compactTranscript(compaction: Compaction): Promise<boolean> {
  const { services, ref, window, room } = compaction;
  const keys = Array.from({ length: ROUNDS }, (_, round) => entryKey.summary(ref.step, round));
  const used = await Promise.all(keys.map((key) => services.store.transcripts.get(ref, key)));
  const key = keys[used.indexOf(undefined)];
  const { entries } = window;
  const plan = planCompaction(entries, room);
  const length = Math.floor(Math.min(SUMMARY_TOKENS, room / 4) * CHARACTERS_PER_TOKEN);
  const shortened = clip(window.summary, length);
  const tokensAfter = sumEntryTokens(selectKeptEntries(entries, plan)) + estimateTextTokens(shortened);
  if (!key || tokensAfter >= window.workTokens) return false;

  const older = entries.filter(({ id }) => id < plan.keptFrom).map(({ entry }) => entry);
  const answer = older.length ? await summarize(compaction, older) : undefined;
  // If the model gives no summary, the clipped steps serve as one.
  const text = clip(answer?.text.trim() || `${shortened}\n\n${formatEntries(older, length)}`.trim(), length);
  await storePaidResult(services, compaction.signal, async (store) => {
    if (answer) await store.usage.add(answer.usage, ref.ticket);
    await store.transcripts.append(ref, key, { role: 'summary', text, ...plan });
  });
  return true;
}
