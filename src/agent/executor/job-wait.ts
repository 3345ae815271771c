import type { OutputMark } from '../../domain/executor/output.js';
import type { Job, JobRunner } from '../../ports/jobs.js';
import type { ToolContext } from '../../ports/tool.js';
import type { Services } from '../services.js';
import { waitForMessage } from './unread-message.js';

type Context = ToolContext & { services: Pick<Services, 'store'> };

export interface Wait {
  id: string;
  from: OutputMark;
  ms: number;
  /** For how much of `ms` not even a person's message ends the wait. */
  leastMs?: number;
}

/** When the call's wait ends. The first attempt stores that, so that a crash does not start the wait again. */
async function loadDeadline({ services: { store }, ticket, callKey }: Context, start: number, ms: number) {
  const { maxTurnSeconds } = await store.settings.get('executor');
  const leftOfTurn = maxTurnSeconds * 1000 - (ticket.state.turn?.workedMs ?? 0);
  const key = `wait:${callKey}`;
  await store.effects.claim(key, ticket.id, new Date(start + Math.min(ms, leftOfTurn)));
  return (await store.effects.get(key))?.deadline.getTime() ?? start;
}

/** The job once it is over, the time is up, or a person has written. `isInterrupted` says that it was the last. */
export async function waitForJob(
  context: Context,
  jobs: JobRunner,
  { id, from, ms, leastMs = 0 }: Wait,
): Promise<{ job: Job; isInterrupted?: true }> {
  const { services, ticket, signal } = context;
  const start = Date.now();
  const early = await jobs.awaitJob(id, Math.min(ms, leastMs), signal, from);
  if (early.state !== 'running' || ms <= leastMs) return { job: early };

  const deadline = await loadDeadline(context, start, ms);
  const over = new AbortController();
  const both = AbortSignal.any([signal, over.signal]);
  const job = await Promise.race([
    jobs.awaitJob(id, deadline - Date.now(), both, from),
    waitForMessage(services.store, ticket, both),
  ]).finally(() => over.abort());
  return job ? { job } : { job: await jobs.awaitJob(id, 0, signal, from), isInterrupted: true };
}
