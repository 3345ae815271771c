import { type Answer, type CallOutcome, type CallRef, type StepRef, type Update } from '../../domain/executor/step.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { ToolCall } from '../../domain/executor/transcript.js';
import type { Services } from '../services.js';
import { listTools } from '../tools/list.js';
import type { CoreTool } from '../tools/tool.js';
import { runCall, loadCall } from './run-call.js';
import { writeBriefing } from './briefing.js';
import { finishDelegation } from './delegation.js';
import { appendUpdates } from './updates.js';
import { answerStep } from './answer-step.js';
import { WindowCache } from './window.js';

const SUMMARY_CHARACTERS = 80;

/** The steps of a Ticket's model. Each may be repeated, or run twice at once, and is stored once. */
export interface Executor {
  /** Begins the main transcript. The mirror must be fresh. */
  writeBriefing(ticket: number): Promise<void>;
  /** Adds what has happened, before step `ref.step`. */
  appendUpdates(ref: StepRef, updates: Update[], signal: AbortSignal): Promise<void>;
  /** Gets the model's answer. Throws `LimitError` if no compaction makes the transcript fit. */
  answerStep(ref: StepRef, signal: AbortSignal): Promise<Answer>;
  /** Runs one call of that answer. A `delegated` one has no result until `finishDelegation`. */
  runCall(call: CallRef, signal: AbortSignal): Promise<CallOutcome>;
  finishDelegation(call: CallRef, problem?: string): Promise<void>;
  loadArguments(call: CallRef): Promise<unknown>;
}

export function createExecutor(services: Services): Executor {
  const windows = new WindowCache(services.store.transcripts);

  function summarize(call: ToolCall, tools: CoreTool[]): { summary: string } {
    const tool = tools.find(({ name }) => name === call.name);
    const args = tool?.parameters.safeParse(JSON.parse(call.arguments));
    const detail = tool && args?.success ? tool.summarize?.(args.data) : 'invalid call';
    return {
      summary: oneLine(services.secrets.mask(detail ? `${call.name}: ${detail}` : call.name), SUMMARY_CHARACTERS),
    };
  }

  return {
    writeBriefing: (ticket) => writeBriefing(services, ticket),
    appendUpdates: (ref, updates, signal) => appendUpdates(services, windows, ref, updates, signal),
    async answerStep(ref, signal) {
      const tools = await listTools(
        services,
        (await services.store.tickets.get(ref.ticket)).repository,
        ref.transcript,
      );
      const { calls } = await answerStep(services, windows, ref, tools, signal);
      return { calls: calls.map((call) => summarize(call, tools)) };
    },
    runCall: (call, signal) => runCall(services, call, signal),
    finishDelegation: (call, problem) => finishDelegation(services, call, problem),
    loadArguments: async (call) => JSON.parse((await loadCall(services, call)).arguments),
  };
}
