import { entryKey, parseEntryKey } from '../../domain/executor/transcript.js';
import type { TranscriptQueries } from '../../store/transcripts.js';
import type { Step, Window } from './window.js';

const NO_RESULT = 'No result: the turn ended first. This call may not have run, so check before you repeat it.';

/** Gives each unfinished call of an earlier step a result, since providers refuse a call without one. */
export async function closeOpenCalls(transcripts: TranscriptQueries, { windows, ref }: Step): Promise<Window> {
  const window = await windows.get(ref);
  const at = window.entries.findLastIndex(({ entry }) => entry.role !== 'tool');
  const [answer, ...results] = window.entries.slice(Math.max(0, at));
  if (answer?.entry.role !== 'assistant' || results.length >= answer.entry.calls.length) return window;
  const { step } = parseEntryKey(answer);
  if (step >= ref.step) return window;
  for (const [index, { id }] of answer.entry.calls.entries()) {
    const result = { role: 'tool' as const, callId: id, text: NO_RESULT, outcome: {} };
    await transcripts.append(ref, entryKey.result({ step, index }), result);
  }
  return windows.get(ref);
}
