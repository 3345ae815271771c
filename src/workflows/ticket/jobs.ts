import { isCancellation } from '@temporalio/workflow';
import { withNotice } from '../../domain/ticket/inbox.js';
import { waitingStage } from '../../domain/ticket/stage.js';
import { ifPossible } from '../activities.js';
import { onHost } from '../host.js';
import type { Life } from './life.js';
import { releaseSlot } from './slot.js';

/** Puts a job's end in the mail. So does a failure to watch it: the Executor is then told that it was lost. */
export function watchJob(life: Life, job: string): void {
  const { id, host } = life.state;
  const ended = () => life.enqueue({ id: job, kind: 'job' });
  if (!host) return;
  onHost(host, `Wait for job ${job}`, (on) => on.awaitJob(id, job)).then(
    ended,
    (error: unknown) => isCancellation(error) || ended(),
  );
}

export async function killJobs(life: Life): Promise<void> {
  const { id, host } = life.state;
  if (host) await ifPossible(onHost(host, 'End its processes', (on) => on.killJobs(id)));
}

/** Between turns: ends what is left once the jobs are over or past their limit, and gives up a slot that is not in use. */
export async function tendJobs(life: Life): Promise<void> {
  const { jobs, jobsUntil, stage } = life.state;
  const overdue = jobs.length > 0 && jobsUntil !== null && Date.now() >= jobsUntil;
  if (jobsUntil !== null && (overdue || !jobs.length)) {
    const cleared = { ...life.state, jobs: [], jobsUntil: null };
    await life.save(overdue ? withNotice(cleared, 'jobsKilled') : cleared);
    await killJobs(life);
  }
  // It may also have queued for a failed check that has since gone stale.
  if (stage === 'queued' || (stage === 'working' && !life.state.jobs.length)) {
    await releaseSlot(life);
    await life.save({ ...life.state, stage: waitingStage(life.state) });
    if (overdue)
      await life.post({
        say: 'The commands that I was waiting for ran past their time limit, so I ended them. Write here to go on.',
      });
  }
}
