import { CancellationScope, continueAsNew } from '@temporalio/workflow';
import { capToTell } from '../domain/ticket/caps.js';
import { waking } from '../domain/ticket/inbox.js';
import { end, endingOf, hasOverdueJobs, idleUntil } from '../domain/ticket/stage.js';
import type { Outcome, TicketState } from '../domain/ticket/state.js';
import { beginTurn } from '../domain/ticket/turn.js';
import { ifPossible, run, store } from './activities.js';
import { isHistoryLong } from './history.js';
import { killJobs, killOverdueJobs, letGo, watchJob } from './ticket/jobs.js';
import { Life } from './ticket/life.js';
import { isGranted, releaseSlot, takeSlot } from './ticket/slot.js';
import { takeStep } from './ticket/turn.js';

/**
 * A Ticket, from its acceptance to its end. A run starts from the state that was last saved, so a person's message
 * can resume an ended Ticket; `carried` is that state across continue-as-new.
 */
export async function ticket(id: number, carried?: TicketState): Promise<Outcome> {
  const life = await Life.open(id, carried);
  for (;;) {
    const outcome = await life.unlessStopped(() => live(life));
    await CancellationScope.nonCancellable(() => finish(life, outcome));
    // A message can arrive while the Ticket is ending.
    if (outcome === 'stopped' || !life.hasMail()) return outcome;
  }
}

/** Each time round: hear what is new, then do the one thing that is due. */
async function live(life: Life): Promise<Outcome> {
  for (const job of life.state.jobs) watchJob(life, job);
  for (;;) {
    await life.hear();
    const allIsInState = !life.hasMail() && !isGranted(life);
    if (allIsInState && isHistoryLong('ticket')) await continueAsNew<typeof ticket>(life.state.id, life.state);

    const cap = capToTell(life.state, life.limits);
    const outcome = life.state.turn ? undefined : endingOf(life.state, life.limits, Date.now());
    if (outcome) return outcome;

    if (cap) {
      life.state = cap.told;
      await life.post({ say: cap.text, onPull: cap.pull });
    } else if (life.state.turn) {
      const reported = await takeStep(life, life.state.turn);
      if (reported) return reported;
    } else if (hasOverdueJobs(life.state, Date.now())) {
      await killOverdueJobs(life);
    } else if (waking(life.state, life.limits).length) {
      if (await takeSlot(life)) await life.save(beginTurn(life.state, life.limits));
    } else {
      await rest(life);
    }
  }
}

/** Waits for people, CI or jobs. Unless a job is awaited, it holds no slot and no process meanwhile. */
async function rest(life: Life): Promise<void> {
  await letGo(life);
  const { id, stage, pulls, jobsUntil } = life.state;
  if (life.limits.autoMerge && stage === 'awaiting-review') {
    for (const { number } of pulls.filter(({ own, ready, state }) => own && ready && state === 'open')) {
      await ifPossible(run(`Merge #${number} if it is approved`).mergeIfApproved(id, number));
    }
  }
  await life.waitForMail(
    stage === 'working' ? 'Wait for its jobs' : `Rest: ${stage}`,
    Math.min(jobsUntil ?? Infinity, idleUntil(life.state, life.limits)),
  );
}

async function finish(life: Life, outcome: Outcome): Promise<void> {
  const wasLive = !life.state.outcome;
  const { state, unread } = end(life.state, outcome);
  await life.save(state);
  if (!wasLive) return;
  await Promise.all([killJobs(life), releaseSlot(life)]);
  if (unread.length && !life.isStopped) await ifPossible(run('Hand back unread messages').handBack(state.id, unread));
  await ifPossible(store.learnFrom(state.id));
}
