import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { executeChild, sleep } from '@temporalio/workflow';
import type { LongOutage } from '../../activities/outage.js';
import { MAIN_TRANSCRIPT, subagentTranscript, type CallRef, type StepRef } from '../../domain/executor/step.js';
import { withPost } from '../../domain/ticket/outbox.js';
import type { Ending, OpenStep, TicketState, Turn } from '../../domain/ticket/state.js';
import { afterAnswer, afterCall, NEW_TURN, withTurn } from '../../domain/ticket/turn.js';
import { activities, store, TIME_LIMIT } from '../activities.js';
import { onHost } from '../host.js';
import { ticketWorkflowId } from '../messages.js';
import type { Delegation, subagent, SubagentResult } from '../subagent.js';
import type { TicketRun } from './ticket-run.js';

const WAITING = 'My model’s provider is not answering. Nothing is lost, and I will go on when it does.';

function latestStep({ id, steps }: TicketState): StepRef {
  return { ticket: id, transcript: MAIN_TRANSCRIPT, step: steps };
}

export async function tell(ticket: TicketRun, host: string): Promise<void> {
  const { state } = ticket;
  await onHost(host, 'Tell the Executor what is new', (on) => on.tell(latestStep(state), state.pendingUpdates));
  ticket.state = { ...state, pendingUpdates: [] };
}

/**
 * Gets the open step's answer, or runs its next call, or closes it. Answers and results are stored under their step,
 * so a run that starts from an earlier checkpoint finds them, and repeats nothing.
 */
export async function continueStep(ticket: TicketRun, host: string, step: OpenStep): Promise<Ending | void> {
  if (!step.calls) return askModel(ticket);
  const summary = step.calls[step.done];
  if (summary !== undefined) return useTool(ticket, host, { ...latestStep(ticket.state), index: step.done }, summary);
  ticket.state = withTurn(ticket.state, { step: null });
  return step.ending ?? undefined;
}

async function askModel(ticket: TicketRun): Promise<void> {
  const ref = latestStep(ticket.state);
  const reportOutage = !ticket.state.turn?.outageAnnounced;
  const answer = await activities(`Model: step ${ref.step}`, TIME_LIMIT.long).askModel(ref, { reportOutage });
  if ('waitMs' in answer) return announceOutage(ticket, answer);
  const summaries = answer.calls.map(({ summary }) => summary);
  ticket.state = afterAnswer(ticket.state, summaries, answer.ms);
}

/** Someone who asked for the work is told, once in a turn, that it waits. */
async function announceOutage(ticket: TicketRun, { waitMs }: LongOutage): Promise<void> {
  const told = withTurn(ticket.state, { outageAnnounced: true });
  await ticket.save(told.forPerson && ticket.heading.asked ? withPost(told, { say: WAITING, interim: true }) : told);
  ticket.startBackgroundWork();
  await sleep(waitMs, { summary: 'Wait for the model’s provider' });
}

async function useTool(ticket: TicketRun, host: string, call: CallRef, summary: string): Promise<void> {
  const { ms, ...outcome } = await onHost(host, summary, (on) => on.useTool(call), TIME_LIMIT.long);
  if (outcome.effect?.kind === 'delegated') await delegate(ticket, host, call, summary);
  ticket.state = afterCall(ticket.state, call, outcome, ms);
  // The answer's later calls read the checkpoint.
  if (outcome.effect && outcome.effect.kind !== 'reported') await ticket.save();
}

async function delegate(ticket: TicketRun, host: string, call: CallRef, summary: string): Promise<void> {
  const { steps, workedMs, outageAnnounced } = ticket.state.turn ?? NEW_TURN;
  const delegation = { call, host, limits: ticket.limits };
  let result = await runSubagent(delegation, { ...NEW_TURN, steps, workedMs, outageAnnounced }, summary);
  if (result.outage) {
    await announceOutage(ticket, result.outage);
    result = await runSubagent(delegation, { ...result.turn, outageAnnounced: true }, summary);
  }
  await activities('Take the subagent’s summary').finishDelegation(call, result.problem);
  ticket.state = withTurn(ticket.state, { steps: result.turn.steps, workedMs: result.turn.workedMs });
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

/** The open step's directory is gone, so its remaining calls must not run. The one under way may have taken effect. */
export async function abandonStep(ticket: TicketRun): Promise<void> {
  const step = ticket.state.turn?.step;
  if (step?.calls) {
    const call = { ...latestStep(ticket.state), index: step.done };
    ticket.state = afterCall(ticket.state, call, await store.readOutcome(call), 0);
  }
  ticket.state = withTurn(ticket.state, { step: null });
}
