import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Limits } from '../domain/settings/limits.js';
import { subagentTranscript, type CallRef, type Notice } from '../domain/step.js';
import type { Turn } from '../domain/ticket/state.js';
import { countAnswer, countCall, haltOf, isRepeating, NEW_TURN } from '../domain/ticket/turn.js';
import { reasonOf } from './activities.js';
import { onHost } from './host.js';
import { askModel } from './model.js';

interface Delegation {
  call: CallRef;
  host: string;
  limits: Limits;
}

/** One turn with a transcript of its own, in the Ticket's directory and under the Ticket's limits. */
export async function subagent(
  delegation: Delegation,
  turn: Turn = NEW_TURN,
): Promise<{ ms: number; problem?: string }> {
  const { call, host, limits } = delegation;
  let notice: Notice | undefined;
  try {
    for (;;) {
      const halt = haltOf(turn, limits);
      if (halt) return { ms: turn.workedMs, problem: halt.why };
      if (workflowInfo().continueAsNewSuggested && !notice) await continueAsNew<typeof subagent>(delegation, turn);

      const ref = { ticket: call.ticket, transcript: subagentTranscript(call), step: turn.steps + 1 };
      const tidings = notice ? [{ notice }] : [];
      if (notice) await onHost(host, 'Remind the subagent', (on) => on.tell(ref, tidings));
      const { calls, ms } = await askModel(ref);
      turn = countAnswer(turn, calls.length, ms);
      notice = calls.length ? undefined : 'noCall';

      let reported = false;
      for (const [index, { summary }] of calls.entries()) {
        const { effect, fingerprint, ms: callMs } = await onHost(host, summary, (on) => on.useTool({ ...ref, index }));
        turn = countCall(turn, fingerprint, callMs);
        if (isRepeating(turn, fingerprint)) notice = 'repeating';
        reported ||= effect?.kind === 'reported' && effect.status !== 'progress';
      }
      if (reported) return { ms: turn.workedMs };
    }
  } catch (error) {
    return { ms: turn.workedMs, problem: reasonOf(error) };
  }
}
