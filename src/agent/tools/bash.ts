import { z } from 'zod';
import { callName } from '../../domain/executor/step.js';
import { loadWorkspace } from '../services.js';
import { formatJob } from './job.js';
import { defineTool } from './tool.js';

const FOREGROUND_MS = 5000;

export const bash = defineTool({
  name: 'bash',
  description: 'Run a command in your directory. After 5 s it becomes a job, whose result you are sent.',
  parameters: z.object({
    command: z
      .string()
      .min(1)
      .refine((text) => !text.includes('\0'), 'A command cannot hold a NUL.'),
  }),
  forSubagents: true,
  summarize: ({ command }) => command,
  async run({ command }, { services, ticket, call, signal }) {
    const id = callName(call);
    const workspace = await loadWorkspace(services, ticket);
    await workspace.startJob(id, command);
    const job = await workspace.awaitJob(id, FOREGROUND_MS, signal);
    if (job.state === 'running') return { text: formatJob(id, job), effect: { kind: 'jobRunning', job: id } };
    if (job.state !== 'exited') return { text: formatJob(id, job) };
    return { text: job.exitCode ? `${job.output}\n[Exit code ${job.exitCode}]` : job.output || '[No output]' };
  },
});
