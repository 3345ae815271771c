import { continueAsNew } from '@temporalio/workflow';
import type { LongOutage } from '../activities/outage.js';
import { subagentTranscript, type CallRef, type Notice } from '../domain/executor/step.js';
import type { Limits } from '../domain/settings/limits.js';
import type { Turn } from '../domain/ticket/state.js';
import { checkTurnLimits } from '../domain/ticket/turn.js';
import { describeFailure, store } from './activities.js';
import { isHistoryLong } from './history.js';
import { onHost } from './host.js';
import { continueStep } from './step.js';

export interface Delegation {
  call: CallRef;
  host: string;
  limits: Limits;
}

export interface SubagentResult {
  turn: Turn;
  /** Why the subagent did not finish. */
  problem?: string;
  /** The model is down. The subagent returns so that its Ticket can tell people, and is then started again. */
  outage?: LongOutage;
}

/** A subagent: it has its own transcript, and shares the Ticket's directory and its turn's limits on steps and time. */
export async function subagent(delegation: Delegation, turn: Turn): Promise<SubagentResult> {
  const { call, host, limits } = delegation;
  // A warning for its next step, such as about repeated calls. Continue-as-new would lose it, and so waits for it.
  let notice: Notice | undefined;
  try {
    for (;;) {
      const halt = checkTurnLimits(turn, limits);
      if (halt) return { turn, problem: halt.why };
      if (isHistoryLong('ticket') && !notice) await continueAsNew<typeof subagent>(delegation, turn);

      const ref = { ticket: call.ticket, transcript: subagentTranscript(call), step: turn.steps + 1 };
      const problem = await store.interruptSubagent(ref);
      if (problem) return { turn, problem };
      const updates = notice ? [{ notice }] : [];
      if (notice) await onHost(host, 'Remind the subagent', (on) => on.appendUpdates(ref, updates));
      notice = undefined;
      do {
        const progress = await continueStep(host, ref, turn);
        turn = progress.turn;
        notice ??= progress.notice;
        if (progress.outage || progress.ending) return { turn, outage: progress.outage };
      } while (turn.step);
    }
  } catch (error) {
    return { turn, problem: describeFailure(error) };
  }
}
