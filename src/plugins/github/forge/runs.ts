/** Runs of Actions. Only the App that made any other check may ask for it again. */
import { z } from 'zod';
import { oneLine } from '../../../domain/text/shorten.js';
import { visibleCharacters } from '../../../domain/trigger/visible-text.js';
import type { CiRun } from '../../../ports/forge.js';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { OptionalText } from '../client/schemas.js';
import { toResult } from './checks.js';

const Run = z.object({
  id: z.number(),
  name: OptionalText,
  conclusion: OptionalText,
  event: OptionalText,
  run_attempt: z.number().default(1),
  workflow_id: z.number().nullish(),
});

export async function listRuns({ api }: Repository, head: string): Promise<CiRun[]> {
  const listing = { field: 'workflow_runs', query: { head_sha: head } };
  const runs = (await unlessDenied(api.list('actions/runs', Run, listing), 404)) ?? [];
  const isReplaced = ({ id, workflow_id: workflow, event }: z.infer<typeof Run>) =>
    runs.some((other) => workflow && other.workflow_id === workflow && other.event === event && other.id > id);
  return runs
    .filter((run) => !isReplaced(run))
    .map(({ id, name, conclusion, run_attempt: attempt }) => {
      const result = toResult(conclusion);
      const state = result === 'pending' ? 'running' : result === 'failed' ? 'failed' : 'over';
      return { id: String(id), name: oneLine(visibleCharacters(name ?? 'CI'), 100), attempt, state };
    });
}

export async function rerun({ api }: Repository, run: string): Promise<void> {
  await api.request(`actions/runs/${run}/rerun-failed-jobs`, { method: 'POST', body: {} });
}
