import { z } from 'zod';
import { OUTPUT_START } from '../../domain/executor/output.js';
import { callName } from '../../domain/executor/step.js';
import { waitForJob } from '../executor/job-wait.js';
import { loadWorkspace } from '../services.js';
import { adviseOnRunningJob, describeJob, describeLeftovers, formatResult, recordShown } from './job.js';
import { defineTool } from './tool.js';

const WAIT_SECONDS = { usual: 5, most: 1800 };
/** Even while a person waits, a quick command ends before the next call begins: that may publish what it commits. */
const LEAST_MS = 2000;

export const bash = defineTool({
  name: 'bash',
  description: `Run a command in your directory. After \`waitSeconds\` (default ${WAIT_SECONDS.usual}, at most ${WAIT_SECONDS.most}; raise it for builds and tests) it goes on as a job.`,
  parameters: z.object({
    command: z
      .string()
      .min(1)
      .refine((text) => !text.includes('\0'), 'A command cannot hold a NUL.'),
    waitSeconds: z.number().min(0).nullish(),
  }),
  forSubagents: true,
  summarize: ({ command }) => command,
  async run({ command, waitSeconds }, context) {
    const { services, ticket, call } = context;
    const id = callName(call);
    const workspace = await loadWorkspace(services, ticket);
    await workspace.startJob(id, command);
    const ms = Math.min(waitSeconds ?? WAIT_SECONDS.usual, WAIT_SECONDS.most) * 1000;
    const wait = { id, from: OUTPUT_START, ms, leastMs: LEAST_MS };
    const { job, isInterrupted } = await waitForJob(context, workspace, wait);

    const shown = recordShown(id, job);
    if (job.state === 'running') {
      const text = formatResult(job, [describeJob(id, job), adviseOnRunningJob(call, isInterrupted)]);
      return { text, effect: { kind: 'jobRunning', job: id }, ...shown };
    }
    if (job.state !== 'exited') return { text: formatResult(job, [describeJob(id, job)]), ...shown };
    const ending = job.exitCode ? `Exit code ${job.exitCode}` : !job.output && 'No output';
    return { text: formatResult(job, [ending, describeLeftovers(id, job)]), ...shown };
  },
});
