import { subagentTranscript, type CallRef } from '../../domain/executor/step.js';
import { parseEntryKey } from '../../domain/executor/transcript.js';
import type { Services } from '../services.js';
import { Report } from '../tools/report.js';
import { loadCall, storeResult } from './run-call.js';

/** A subagent ends on its Report, so that is among its last entries. */
const LAST_ENTRIES = 100;

async function loadSubagentReport(services: Pick<Services, 'store'>, call: CallRef): Promise<string> {
  const subagent = { ticket: call.ticket, transcript: subagentTranscript(call) };
  const latest = await services.store.transcripts.list(subagent, { limit: LAST_ENTRIES });
  const reported = latest.find(({ entry }) => entry.role === 'tool' && entry.outcome.effect?.kind === 'reported');
  if (!reported) return 'The subagent ended without a report. Check what it left in the directory.';
  const toolCall = await loadCall(services, { ...subagent, ...parseEntryKey(reported) });
  const { status, summary } = Report.parse(JSON.parse(toolCall.arguments));
  return `The subagent reports ${status}:\n${summary}`;
}

/** Gives a `delegate` call its result. */
export async function finishDelegation(
  services: Pick<Services, 'secrets' | 'store'>,
  call: CallRef,
  problem?: string,
): Promise<void> {
  const text = problem ? `The subagent did not finish: ${problem}` : await loadSubagentReport(services, call);
  await storeResult(services, call, await loadCall(services, call), { text });
}
