import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { executeChild, sleep } from '@temporalio/workflow';
import type { LongOutage } from '../../activities/outage.js';
import {
  finalStatus,
  MAIN_TRANSCRIPT,
  subagentTranscript,
  type CallRef,
  type StepRef,
} from '../../domain/executor/step.js';
import { withPost } from '../../domain/ticket/outbox.js';
import type { Ending, TicketState, Turn } from '../../domain/ticket/state.js';
import { applyStepProgress, NEW_TURN, recordCall, withTurn } from '../../domain/ticket/turn.js';
import { activities, store } from '../activities.js';
import { onHost } from '../host.js';
import { ticketWorkflowId } from '../messages.js';
import { continueStep } from '../step.js';
import type { Delegation, subagent, SubagentResult } from '../subagent.js';
import { refreshReceipts } from './receipts.js';
import { saveWork } from './save-work.js';
import type { TicketRun } from './ticket-run.js';

const OUTAGE_POST = 'My model’s provider is not answering. Nothing is lost, and I will go on when it does.';

function latestStep({ id, steps }: TicketState): StepRef {
  return { ticket: id, transcript: MAIN_TRANSCRIPT, step: steps };
}

/** Adds new messages, check results and notices to the transcript, ahead of the step that has just begun. */
export async function appendUpdates(ticket: TicketRun, host: string): Promise<void> {
  const { state } = ticket;
  await onHost(host, 'Tell the Executor what is new', (on) =>
    on.appendUpdates(latestStep(state), state.pendingUpdates),
  );
  ticket.state = { ...state, pendingUpdates: [] };
  await refreshReceipts(ticket);
}

/** Does the next part of the Executor's open step. Returns the turn's ending once a step with a Report has closed. */
export async function continueExecutorStep(ticket: TicketRun, host: string, turn: Turn): Promise<Ending | void> {
  const progress = await continueStep(host, latestStep(ticket.state), turn, {
    delegate: (call, summary) => delegate(ticket, host, call, summary),
    unsaved: ticket.findUnsavedStep(),
  });
  if (progress.isSaveRefused) return ticket.restart();
  if (progress.outage) return announceOutage(ticket, progress.outage);
  // Before anyone hears of the turn's end, and while the step is open in case that the directory is lost meanwhile.
  if (progress.ending) await saveWork(ticket);
  ticket.state = applyStepProgress(ticket.state, progress);
  // Save now: the next tool call and the status comment read the Ticket from the database.
  if (progress.effect && !finalStatus(progress.effect)) await ticket.save();
  // Work that was saved before a push could undo it.
  if (progress.effect?.kind === 'published') await saveWork(ticket, { isStepOver: false });
  return progress.ending ?? undefined;
}

/** If a person asked for the work, tells them that the model is down, once in a turn. Then waits for the model. */
async function announceOutage(ticket: TicketRun, { waitMs }: LongOutage): Promise<void> {
  const state = withTurn(ticket.state, { outageAnnounced: true });
  const personAwaitsAnswer = state.forPerson && ticket.info.isExplicit;
  await ticket.save(personAwaitsAnswer ? withPost(state, { say: OUTAGE_POST, interim: true }) : state);
  ticket.startBackgroundWork();
  await sleep(waitMs, { summary: 'Wait for the model’s provider' });
}

/** Runs a subagent for a `delegate` call. Returns the Ticket's turn with the steps and time that the subagent used. */
async function delegate(ticket: TicketRun, host: string, call: CallRef, summary: string): Promise<Turn> {
  const { steps, workedMs, outageAnnounced } = ticket.state.turn ?? NEW_TURN;
  const delegation = { call, host, limits: ticket.limits };
  let result = await runSubagent(delegation, { ...NEW_TURN, steps, workedMs, outageAnnounced }, summary);
  if (result.outage) {
    await announceOutage(ticket, result.outage);
    result = await runSubagent(delegation, { ...result.turn, outageAnnounced: true }, summary);
  }
  await activities('Take the subagent’s summary').finishDelegation(call, result.problem);
  return { ...(ticket.state.turn ?? NEW_TURN), steps: result.turn.steps, workedMs: result.turn.workedMs };
}

async function runSubagent(delegation: Delegation, turn: Turn, summary: string): Promise<SubagentResult> {
  const { call } = delegation;
  for (let waitMs = 500; ; waitMs = Math.min(waitMs * 2, 600_000)) {
    try {
      return await executeChild<typeof subagent>('subagent', {
        workflowId: `${ticketWorkflowId(call.ticket)}-${subagentTranscript(call)}`,
        args: [delegation, turn],
        staticSummary: summary,
        cancellationType: 'TRY_CANCEL',
        workflowTaskTimeout: '5s',
      });
    } catch (error) {
      // Temporal ends a replaced run's subagent, but only some time after that run.
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      await sleep(waitMs, { summary: 'Wait for the earlier run’s subagent to end' });
    }
  }
}

/**
 * Closes the open step without its remaining calls, which were meant for a directory that is gone. The call that was
 * under way counts if its result was stored, and is finished if it has begun a post or a pull request.
 */
export async function abandonStep(ticket: TicketRun, host: string): Promise<void> {
  const { turn } = ticket.state;
  const summary = turn?.step?.calls?.[turn.step.done];
  if (turn?.step && summary !== undefined) {
    const call = { ...latestStep(ticket.state), index: turn.step.done };
    if (await activities('See how far the call got').hasBegunToSpeak(call)) await continueStep(host, call, turn);
    ticket.state = applyStepProgress(ticket.state, recordCall(turn, call, await store.readOutcome(call), 0));
  }
  ticket.state = withTurn(ticket.state, { step: null });
}
