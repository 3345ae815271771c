import type { StepRef } from '../../domain/executor/step.js';
import { entryKey, parseEntryKey } from '../../domain/executor/transcript.js';
import type { TranscriptQueries } from '../../store/transcripts.js';
import type { Window, WindowCache } from './window.js';

const NO_RESULT = 'No result: the turn ended first. This call may not have run, so check before you repeat it.';

/** The window before `ref.step`, once every earlier call has a result. Providers refuse a call without one. */
export async function closeOpenCalls(
  transcripts: TranscriptQueries,
  windows: WindowCache,
  ref: StepRef,
): Promise<Window> {
  const window = await windows.of(ref);
  const at = window.entries.findLastIndex(({ entry }) => entry.role !== 'tool');
  const [answer, ...results] = window.entries.slice(Math.max(0, at));
  if (answer?.entry.role !== 'assistant' || results.length >= answer.entry.calls.length) return window;
  const { step } = parseEntryKey(answer);
  if (step >= ref.step) return window;
  for (const [index, { id }] of answer.entry.calls.entries()) {
    await transcripts.append(ref, entryKey.result({ step, index }), {
      role: 'tool',
      callId: id,
      text: NO_RESULT,
      outcome: {},
    });
  }
  return windows.of(ref);
}
