import { getExternalWorkflowHandle, isCancellation, type SignalDefinition } from '@temporalio/workflow';
import { waking } from '../../domain/ticket/inbox.js';
import { store } from '../activities.js';
import { releaseSlotSignal, requestSlotSignal, SLOTS_ID } from '../messages.js';
import type { Life } from './life.js';

/** Asking again costs nothing, and mends a queue that someone has terminated. */
const ASK_AGAIN_MS = 300_000;

async function tellSlots<Args extends unknown[]>(signal: SignalDefinition<Args>, ...args: Args): Promise<void> {
  const send = () => getExternalWorkflowHandle(SLOTS_ID).signal(signal, ...args);
  try {
    await send();
  } catch (error) {
    if (isCancellation(error)) throw error;
    await store.restartSlots();
    await send();
  }
}

function keyOf({ state }: Life): string {
  return `${state.id}:${state.queuings}`;
}

export function isGranted(life: Life): boolean {
  return life.state.stage === 'queued' && life.granted === keyOf(life);
}

/** Queues for a slot, and says whether it has one. It gives up early when there is mail, and keeps its place. */
export async function takeSlot(life: Life): Promise<boolean> {
  const { id, stage, host, steps, queuings, jobs, jobsUntil } = life.state;
  // A Ticket that waits for its jobs has kept its slot.
  if (isGranted(life) || (stage === 'working' && !life.limits.paused)) return true;
  if (stage !== 'queued') await life.save({ ...life.state, stage: 'queued', outcome: null, queuings: queuings + 1 });
  const followUp = steps > 0 && waking(life.state, life.limits).some(({ kind }) => kind === 'person');
  await tellSlots(requestSlotSignal, { ticket: id, key: keyOf(life), followUp, isNew: !host });
  const until = Math.min(Date.now() + ASK_AGAIN_MS, (jobs.length && jobsUntil) || Infinity);
  await life.waitForMail('Wait for a slot', until, () => isGranted(life));
  return false;
}

export function releaseSlot(life: Life): Promise<void> {
  return tellSlots(releaseSlotSignal, life.state.id);
}
