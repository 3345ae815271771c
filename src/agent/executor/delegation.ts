import { subagentTranscript, type CallRef } from '../../domain/step.js';
import { placeOf } from '../../domain/transcript.js';
import type { Parts } from '../parts.js';
import { Report } from '../tools/report.js';
import { storedCall, storeResult } from './act.js';

/** A subagent ends on its Report, so that is among its last entries. */
const LAST_ENTRIES = 100;

async function reportOf(parts: Parts, call: CallRef): Promise<string> {
  const subagent = { ticket: call.ticket, transcript: subagentTranscript(call) };
  const latest = await parts.store.transcripts.list(subagent, { limit: LAST_ENTRIES });
  const reported = latest.find(({ entry }) => entry.role === 'tool' && entry.outcome.effect?.kind === 'reported');
  if (!reported) return 'The subagent ended without a report. Check what it left in the directory.';
  const made = await storedCall(parts, { ...subagent, ...placeOf(reported) });
  const { status, summary } = Report.parse(JSON.parse(made.arguments));
  return `The subagent reports ${status}:\n${summary}`;
}

/** Gives a `delegate` call its result. */
export async function finishDelegation(parts: Parts, call: CallRef, problem?: string): Promise<void> {
  const text = problem ? `The subagent did not finish: ${problem}` : await reportOf(parts, call);
  await storeResult(parts, call, await storedCall(parts, call), { text });
}
