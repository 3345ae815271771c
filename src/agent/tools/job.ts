import { z } from 'zod';
import { OUTPUT_START } from '../../domain/executor/output.js';
import { findOutputMark } from '../../domain/executor/shown.js';
import { MAIN_TRANSCRIPT, type CallRef } from '../../domain/executor/step.js';
import type { Job } from '../../ports/jobs.js';
import type { ToolResult } from '../../ports/tool.js';
import { waitForJob } from '../executor/job-wait.js';
import { loadWindow } from '../executor/window.js';
import { loadWorkspace } from '../services.js';
import { defineTool } from './tool.js';

/** Providers keep a prompt in their cache for about five minutes, so the step after a wait still finds it there. */
const WAIT_MS = 240_000;
const KILL_MS = 2000;

export function describeJob(id: string, job: Job): string {
  switch (job.state) {
    case 'exited':
      return `Job ${id} ended with exit code ${job.exitCode}`;
    case 'running':
      return `Job ${id} is still running`;
    case 'killed':
      return `Job ${id} was killed`;
    case 'lost':
      return `Job ${id} was lost, and its outcome is unknown. Check what it did before you repeat any of it`;
  }
}

/** A job's output, and under it each remark in brackets. */
export function formatResult({ output }: Job, remarks: (string | false | undefined)[]): string {
  const all = [output.includes('\uFFFD') && '\uFFFD stands for bytes that are not UTF-8 text', ...remarks];
  return [output, ...all.flatMap((remark) => (remark ? `[${remark}]` : []))].filter(Boolean).join('\n');
}

export function describeLeftovers(id: string, job: Job): string | undefined {
  if (job.state !== 'exited' || !job.leftovers) return undefined;
  return `It left processes running. \`job\` with id ${id} gives their later output, or kills them`;
}

/** Only the Executor is woken by a job's end. */
export function adviseOnRunningJob({ transcript }: CallRef, isInterrupted = false): string {
  if (isInterrupted) return 'The wait ended early, because a person has written';
  return transcript === MAIN_TRANSCRIPT
    ? 'Do other work, wait with `job`, or report `waiting`: you are told when it ends'
    : 'Wait for it with `job` before you report';
}

export function recordShown(id: string, { mark }: Job): Pick<ToolResult, 'shown'> {
  return { shown: mark && { jobs: { [id]: mark } } };
}

export const job = defineTool({
  name: 'job',
  description: 'Wait for a job (up to 4 min; gives new output), see all its output, or kill it.',
  parameters: z.object({
    id: z
      .string()
      .trim()
      .regex(/^[\w-]{1,64}$/, 'Give the id that `bash` named.'),
    action: z.enum(['wait', 'output', 'kill']),
  }),
  forSubagents: true,
  summarize: ({ id, action }) => `${action} ${id}`,
  async run({ id, action }, context) {
    const { services, ticket, call } = context;
    const workspace = await loadWorkspace(services, ticket);
    const from =
      action === 'output'
        ? OUTPUT_START
        : findOutputMark((await loadWindow(services.store.transcripts, call)).entries, id);
    if (action === 'kill') await workspace.killJob(id);
    const times = { wait: { ms: WAIT_MS }, output: { ms: 0 }, kill: { ms: KILL_MS, leastMs: KILL_MS } }[action];
    const { job: found, isInterrupted } = await waitForJob(context, workspace, { id, from, ...times });

    const remarks = [!found.output && (from.bytes > 0 ? 'No new output' : 'No output'), describeJob(id, found)];
    if (found.state !== 'running') {
      const wasOver = action === 'kill' && found.state === 'exited';
      const text = formatResult(found, [
        ...remarks,
        wasOver
          ? 'It had ended by itself. Any process that it left running is killed now'
          : describeLeftovers(id, found),
      ]);
      return { text, effect: { kind: 'jobOver', job: id }, ...recordShown(id, found) };
    }
    return {
      text: formatResult(found, [...remarks, adviseOnRunningJob(call, isInterrupted)]),
      // A subagent's job is not watched until the Executor has looked at it.
      ...(!ticket.state.jobs.includes(id) && { effect: { kind: 'jobRunning', job: id } }),
      waited: action === 'wait',
      ...recordShown(id, found),
    };
  },
});
