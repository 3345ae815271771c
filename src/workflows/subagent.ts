import { continueAsNew } from '@temporalio/workflow';
import type { LongOutage } from '../activities/outage.js';
import type { Limits } from '../domain/settings/limits.js';
import { subagentTranscript, type CallRef, type Notice } from '../domain/executor/step.js';
import type { Turn } from '../domain/ticket/state.js';
import { countAnswer, countCall, checkTurnLimits, isRepeating } from '../domain/ticket/turn.js';
import { describeFailure, activities, TIME_LIMIT } from './activities.js';
import { isHistoryLong } from './history.js';
import { onHost } from './host.js';

export interface Delegation {
  call: CallRef;
  host: string;
  limits: Limits;
}

export interface SubagentResult {
  turn: Turn;
  /** Why it did not finish. */
  problem?: string;
  /** It has broken off so that its Ticket can tell people. Started again with `turn`, it goes on. */
  outage?: LongOutage;
}

/** Works with a transcript of its own in the Ticket's directory, and spends the steps and time of the Ticket's turn. */
export async function subagent(delegation: Delegation, turn: Turn): Promise<SubagentResult> {
  const { call, host, limits } = delegation;
  let notice: Notice | undefined;
  try {
    for (;;) {
      const halt = checkTurnLimits(turn, limits);
      if (halt) return { turn, problem: halt.why };
      if (isHistoryLong('ticket') && !notice) await continueAsNew<typeof subagent>(delegation, turn);

      const ref = { ticket: call.ticket, transcript: subagentTranscript(call), step: turn.steps + 1 };
      const updates = notice ? [{ notice }] : [];
      if (notice) await onHost(host, 'Remind the subagent', (on) => on.tell(ref, updates));
      const model = activities(`Model: step ${ref.step}`, TIME_LIMIT.long);
      const answer = await model.askModel(ref, { reportOutage: !turn.outageAnnounced });
      if ('waitMs' in answer) return { turn, outage: answer };
      const { calls, ms } = answer;
      turn = countAnswer(turn, calls.length, ms);
      notice = calls.length ? undefined : 'noCall';

      let reported = false;
      for (const [index, { summary }] of calls.entries()) {
        const {
          effect,
          fingerprint,
          ms: callMs,
        } = await onHost(host, summary, (on) => on.useTool({ ...ref, index }), TIME_LIMIT.long);
        turn = countCall(turn, fingerprint, callMs);
        if (isRepeating(turn, fingerprint)) notice = 'repeating';
        reported ||= effect?.kind === 'reported' && effect.status !== 'progress';
      }
      if (reported) return { turn };
    }
  } catch (error) {
    return { turn, problem: describeFailure(error) };
  }
}
