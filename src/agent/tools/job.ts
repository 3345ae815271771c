import { z } from 'zod';
import { clip } from '../../domain/text/excerpt.js';
import type { Job } from '../../ports/workspace.js';
import { loadWorkspace } from '../services.js';
import { defineTool } from './tool.js';

/** A wait is short, so that people's messages reach the model between two waits. */
const WAIT_MS = { wait: 20_000, output: 0, kill: 2000 };
/** A running job's output is clipped, since the model gets all of it when the job ends. */
const PREVIEW_CHARACTERS = 4000;

export function describeJob(id: string, job: Job): string {
  switch (job.state) {
    case 'exited':
      return `Job ${id} ended with exit code ${job.exitCode}`;
    case 'running':
      return `Job ${id} is still running. Do other work, wait with \`job\`, or report \`waiting\``;
    case 'killed':
      return `Job ${id} was killed`;
    case 'lost':
      return `Job ${id} was lost, and its outcome is unknown. Check what it did before you repeat any of it`;
  }
}

export function formatJob(id: string, job: Job, whole = job.state !== 'running'): string {
  return `${whole ? job.output : clip(job.output, PREVIEW_CHARACTERS)}\n[${describeJob(id, job)}]`.trimStart();
}

export const job = defineTool({
  name: 'job',
  description: 'Wait for a job, see its output, or kill it.',
  parameters: z.object({
    id: z
      .string()
      .trim()
      .regex(/^[\w-]{1,64}$/, 'Give the id that `bash` named.'),
    action: z.enum(['wait', 'output', 'kill']),
  }),
  forSubagents: true,
  summarize: ({ id, action }) => `${action} ${id}`,
  async run({ id, action }, { services, ticket, signal }) {
    const workspace = await loadWorkspace(services, ticket);
    if (action === 'kill') await workspace.killJob(id);
    const found = await workspace.awaitJob(id, WAIT_MS[action], signal);
    if (found.state !== 'running') return { text: formatJob(id, found), effect: { kind: 'jobOver', job: id } };
    return { text: formatJob(id, found, action === 'output'), waited: action === 'wait' };
  },
});
