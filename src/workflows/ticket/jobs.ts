import { withNotice } from '../../domain/ticket/inbox.js';
import { withPost } from '../../domain/ticket/outbox.js';
import { waitingStage } from '../../domain/ticket/stage.js';
import { logFailure, UNTIL_DONE } from '../activities.js';
import { onHost } from '../host.js';
import type { TicketRun } from './ticket-run.js';

const JOBS_KILLED_POST =
  'The commands that I was waiting for ran past their time limit, so I ended them. Write here to go on.';

/** It is given up only when the host is gone for good. */
export async function killJobs({ state: { id, host } }: TicketRun): Promise<void> {
  if (host) await logFailure(onHost(host, 'End its processes', (on) => on.killJobs(id), UNTIL_DONE));
}

export async function killOverdueJobs(ticket: TicketRun): Promise<void> {
  await killJobs(ticket);
  const state = withNotice({ ...ticket.state, jobs: [], jobsUntil: null }, 'jobsKilled');
  // After any Report but `waiting`, people have had their answer.
  await ticket.save(state.stage === 'working' ? withPost(state, { say: JOBS_KILLED_POST }) : state);
}

/** With no job left to wait for, a resting Ticket keeps neither processes nor a slot. */
export async function releaseIdleResources(ticket: TicketRun): Promise<void> {
  const { jobs, jobsUntil, stage } = ticket.state;
  if (!jobs.length && jobsUntil !== null) {
    await killJobs(ticket);
    await ticket.save({ ...ticket.state, jobsUntil: null });
  }
  // It may also have queued for a failed check that has since gone stale.
  if (stage === 'queued' || (stage === 'working' && !jobs.length))
    await ticket.save({ ...ticket.state, stage: waitingStage(ticket.state) });
}
