import { finalStatus, subagentTranscript, type CallRef, type StepRef } from '../../domain/executor/step.js';
import { entryKey, parseEntryKey, type StoredEntry } from '../../domain/executor/transcript.js';
import { quote } from '../../domain/text/excerpt.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { Services } from '../services.js';
import { Report } from '../tools/report.js';
import { loadCall, storeResult } from './run-call.js';
import { hasUnreadMessage } from './unread-message.js';

/** A subagent ends on its Report, so that is among its last entries. */
const LAST_ENTRIES = 100;
const LAST_CALLS = { count: 15, characters: 200 };
/** The answers that a subagent has left once it has been asked to report. */
const LAST_ANSWERS = 2;

const REPORT_NOW =
  'A person has written to your colleague, who cannot read that until you report. Call `report` now, with what is done, what you found and what is left.';

/**
 * The Executor hears nobody while it delegates. So before a subagent's step, if a person has written, this asks the
 * subagent for its Report. Returns why it must end without one, if it has not begun or does not comply.
 */
export async function interruptSubagent({ store }: Pick<Services, 'store'>, ref: StepRef): Promise<string | undefined> {
  if (!(await hasUnreadMessage(store, await store.tickets.get(ref.ticket)))) return undefined;
  // A subagent that is started again passes through its stored steps first.
  if (await store.transcripts.get(ref, entryKey.answer(ref.step))) return undefined;
  const asked = await store.transcripts.get(ref, entryKey.interruption);
  if (asked) {
    const answers = (await store.transcripts.after(ref, asked.id)).filter(({ entry }) => entry.role === 'assistant');
    return answers.length < LAST_ANSWERS ? undefined : 'it was ended early, because a person has written.';
  }
  if (!(await store.transcripts.get(ref, entryKey.answer(ref.step - 1))))
    return 'it was not started, because a person has written. Read that, and delegate again if the task stands.';
  await store.transcripts.append(ref, entryKey.interruption, { role: 'user', text: REPORT_NOW });
  return undefined;
}

async function loadReport(services: Pick<Services, 'store'>, subagent: Omit<StepRef, 'step'>, latest: StoredEntry[]) {
  const reported = latest.findLast(({ entry }) => entry.role === 'tool' && finalStatus(entry.outcome.effect));
  if (!reported) return undefined;
  const toolCall = await loadCall(services, { ...subagent, ...parseEntryKey(reported) });
  const { status, summary } = Report.parse(JSON.parse(toolCall.arguments));
  const wasAsked = latest.some(({ key }) => key === entryKey.interruption);
  return `The subagent reports ${status}${wasAsked ? ', early because a person has written' : ''}:\n${summary}`;
}

function describeLastCalls(latest: StoredEntry[]): string {
  const calls = latest.flatMap(({ entry }) => (entry.role === 'assistant' ? entry.calls : [])).slice(-LAST_CALLS.count);
  const lines = calls.map((call) => oneLine(`${call.name} ${call.arguments}`, LAST_CALLS.characters));
  return lines.length ? `\nCheck what it left in the directory. Its last calls:\n${quote(lines.join('\n'))}` : '';
}

/** Nobody watches a subagent's jobs, so the Executor must know of those that may still change the directory. */
function describeOpenJobs(latest: StoredEntry[]): string {
  const open = new Set<string>();
  for (const { entry } of latest) {
    const effect = entry.role === 'tool' ? entry.outcome.effect : undefined;
    if (effect?.kind === 'jobRunning') open.add(effect.job);
    if (effect?.kind === 'jobOver') open.delete(effect.job);
  }
  return open.size ? `\n[It did not see these jobs end: ${[...open].join(', ')}. Use \`job\` to wait for them.]` : '';
}

/** Gives a `delegate` call its result. */
export async function finishDelegation(
  services: Pick<Services, 'secrets' | 'store'>,
  call: CallRef,
  problem?: string,
): Promise<void> {
  const subagent = { ticket: call.ticket, transcript: subagentTranscript(call) };
  const latest = (await services.store.transcripts.list(subagent, { limit: LAST_ENTRIES })).reverse();
  const report = problem ? undefined : await loadReport(services, subagent, latest);
  const text = report ?? `The subagent did not finish: ${problem ?? 'it made no report.'}${describeLastCalls(latest)}`;
  await storeResult(services, call, await loadCall(services, call), { text: text + describeOpenJobs(latest) });
}
