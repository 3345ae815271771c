import { messageOf, PermanentError, RetryableError, unlessPermanent } from '../../domain/errors.js';
import { addToBatch, emptyBatch, findBlockedThreads, type Batch } from '../../domain/eval/batch.js';
import {
  CALLED_OFF,
  isAllowedPerson,
  isPlainStop,
  PLAIN_STOP,
  STOP_LANE,
  type Routing,
} from '../../domain/eval/routing.js';
import { sourceName } from '../../domain/trigger/thread.js';
import { isMessage, type Trigger } from '../../domain/trigger/trigger.js';
import type { Control } from '../../ports/control.js';
import { correctAfterRestore } from './restored.js';
import { Roster } from './roster.js';
import { routeTrigger, type RouteServices } from './route.js';

const BATCH_SIZE = 100;

const nowhere = (why: string): Routing => ({ deliveries: [], explicit: false, why });

/** An allowed person's stop waits neither for its Thread's Eval nor for its Source. Anyone else's is an ordinary message. */
async function collectStops(services: RouteServices, batch: Batch): Promise<void> {
  const { triggers } = services.store;
  const roster = await Roster.loadForStop(services);
  for (const trigger of await triggers.unrouted(STOP_LANE, [], BATCH_SIZE)) {
    const senders = await roster.senders(trigger).catch(unlessPermanent);
    if (!senders || !isAllowedPerson(senders)) await triggers.moveToLane(trigger.id, sourceName(trigger.thread));
    else addToBatch(batch, trigger, await correctAfterRestore(services, trigger, PLAIN_STOP).catch(() => PLAIN_STOP));
  }
}

/** A Trigger that meets an outage waits, with the later ones of its Thread. Other Threads go on. */
async function collectTriggers(services: RouteServices, lane: string, batch: Batch): Promise<void> {
  const { store, log } = services;
  const roster = await Roster.load(services);
  const blocked = findBlockedThreads(await store.evals.list());
  for (let triggers: Trigger[]; !batch.reasons.size;) {
    triggers = await store.triggers.unrouted(lane, blocked, BATCH_SIZE);
    if (!triggers.length) return;
    const calledOff = await store.triggers.calledOff(triggers);
    for (const trigger of triggers) {
      if (blocked.includes(trigger.thread)) continue;
      try {
        const isVoid = calledOff.has(trigger.id) && isMessage(trigger) && !isPlainStop(trigger);
        addToBatch(batch, trigger, isVoid ? nowhere(CALLED_OFF) : await routeTrigger(services, roster, trigger));
      } catch (error) {
        if (error instanceof PermanentError) addToBatch(batch, trigger, nowhere(error.message));
        else if (error instanceof RetryableError) {
          blocked.push(trigger.thread);
          log.debug({ thread: trigger.thread }, `Its Triggers wait. ${messageOf(error)}`);
        } else throw error;
      }
    }
  }
}

/**
 * Takes a lane's oldest Triggers through the gate, delivers those that Tickets subscribe to, and opens Evals.
 * Returns the requests that need only a reaction, and whether any Trigger could be routed.
 */
export async function routeLane(
  services: RouteServices,
  control: Pick<Control, 'deliver'>,
  lane: string,
): Promise<{ resumes: string[]; routed: boolean }> {
  const { store } = services;
  const batch = emptyBatch();
  await (lane === STOP_LANE ? collectStops(services, batch) : collectTriggers(services, lane, batch));
  for (const [ticket, inputs] of batch.deliveries) {
    const ids = inputs.map(({ id }) => id);
    await store.subscriptions.addDeliveries(ticket, inputs);
    await control.deliver(await store.tickets.get(ticket), ids);
  }
  if (batch.reasons.size) {
    await store.transaction(async ({ evals, triggers }) => {
      for (const candidate of batch.candidates) await evals.joinOrOpen(candidate);
      for (const [why, ids] of batch.reasons) await triggers.markRouted(ids, why);
    });
  }
  return { resumes: batch.resumes, routed: lane === STOP_LANE || batch.reasons.size > 0 };
}
