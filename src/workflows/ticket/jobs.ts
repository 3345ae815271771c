import { withNotice } from '../../domain/ticket/inbox.js';
import { withPost } from '../../domain/ticket/outbox.js';
import { waitingStage } from '../../domain/ticket/stage.js';
import { logFailure, UNTIL_DONE } from '../activities.js';
import { onHost } from '../host.js';
import type { TicketRun } from './ticket-run.js';

const JOBS_KILLED_POST =
  'The commands that I was waiting for ran past their time limit, so I ended them. Write here to go on.';

/** Kills all of a Ticket's processes. Retries until that works, or the Ticket's host is gone for good. */
export async function killJobs({ state: { id, host } }: TicketRun): Promise<void> {
  if (host) await logFailure(onHost(host, 'End its processes', (on) => on.killJobs(id), UNTIL_DONE));
}

export async function killOverdueJobs(ticket: TicketRun): Promise<void> {
  await killJobs(ticket);
  const state = withNotice({ ...ticket.state, jobs: [], jobsUntil: null }, 'jobsKilled');
  // Only a Ticket that reported `waiting` is still `working`. After any other Report, people have had their answer.
  await ticket.save(state.stage === 'working' ? withPost(state, { say: JOBS_KILLED_POST }) : state);
}

/** Once its last job has ended, an idle Ticket kills what the job left running, and changes its stage to give up its slot. */
export async function releaseIdleResources(ticket: TicketRun): Promise<void> {
  const { jobs, jobsUntil, stage } = ticket.state;
  const hasLastJobJustEnded = !jobs.length && jobsUntil !== null;
  if (hasLastJobJustEnded) {
    await killJobs(ticket);
    await ticket.save({ ...ticket.state, jobsUntil: null });
  }
  // A queued Ticket is idle too if what it queued for, such as a failed check, has become stale.
  if (stage === 'queued' || (stage === 'working' && !jobs.length))
    await ticket.save({ ...ticket.state, stage: waitingStage(ticket.state) });
}
