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

const KILLED = 'The commands that I was waiting for ran past their time limit, so I ended them. Write here to go on.';

export async function killOverdueJobs(life: Life): Promise<void> {
  await life.save(withNotice({ ...life.state, jobs: [], jobsUntil: null }, 'jobsKilled'));
  await killJobs(life);
  // After any Report but `waiting`, people have had their answer.
  if (life.state.stage === 'working') await life.post({ say: KILLED });
}

/** With no job left to wait for, a resting Ticket keeps neither processes nor a slot. */
export async function letGo(life: Life): Promise<void> {
  const { jobs, jobsUntil, stage } = life.state;
  if (!jobs.length && jobsUntil !== null) {
    await life.save({ ...life.state, jobsUntil: null });
    await killJobs(life);
  }
  // It may also have queued for a failed check that has since gone stale.
  if (stage === 'queued' || (stage === 'working' && !jobs.length)) {
    await releaseSlot(life);
    await life.save({ ...life.state, stage: waitingStage(life.state) });
  }
}
