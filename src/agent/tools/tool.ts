import type { z } from 'zod';
import type { CallRef, Effect } from '../../domain/executor/step.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Image } from '../../domain/executor/transcript.js';
import type { Services } from '../services.js';

/** The most characters of one result that a model gets. */
export const MAX_RESULT = 50_000;

export interface ToolContext {
  services: Services;
  /** With the state that its workflow saved before this call. */
  ticket: TicketRecord;
  call: CallRef;
  signal: AbortSignal;
}

export interface ToolResult {
  /** What the model reads. */
  text: string;
  images?: Image[];
  effect?: Effect;
  /** The call only waited, so repeating it is no sign of a loop. */
  waited?: boolean;
}

/** A `PermanentError` from `run` is the call's result. `run` may be repeated after a crash, and must not repeat its effect. */
export interface Tool<Schema extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  parameters: Schema;
  /** What the model is shown in place of `parameters`, where someone else checks the arguments. */
  jsonSchema?: object;
  /** Whether a subagent has it too. */
  forSubagents: boolean;
  /** What follows the tool's name in Temporal's UI. */
  summarize(args: z.infer<Schema>): string;
  run(args: z.infer<Schema>, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Schema extends z.ZodType>(tool: Tool<Schema>): Tool<Schema> {
  return tool;
}
