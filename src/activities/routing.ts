import { announcePolicy } from '../agent/eval/announce-policy.js';
import { correctAfterRestore } from '../agent/eval/restored.js';
import { Roster } from '../agent/eval/roster.js';
import { routeTrigger } from '../agent/eval/route.js';
import type { OpenEval } from '../domain/eval/decision.js';
import { addToBatch, emptyBatch, blocksThread, type Batch } from '../domain/eval/batch.js';
import { STOP_LANE } from '../domain/eval/lanes.js';
import { limitOpenEvals } from '../domain/eval/queue.js';
import { CALLED_OFF, isAllowedPerson, isPlainStop, PLAIN_STOP, type Routing } from '../domain/eval/routing.js';
import { messageOf, RetryableError, PermanentError } from '../domain/errors.js';
import { sourceOf } from '../domain/trigger/thread.js';
import { isMessage, type Trigger } from '../domain/trigger/trigger.js';
import type { Dependencies } from './dependencies.js';

const BATCH_SIZE = 100;

export interface RoutingActivities {
  /** The lanes that have Triggers to route, and the open Evals whose keys are not among `known`. */
  readRouterWork(known: string[]): Promise<{ lanes: string[]; evals: OpenEval[] }>;
  /**
   * Takes a lane's oldest Triggers through the gate, delivers those that Tickets subscribe to, and opens Evals.
   * Gives the requests that need only a reaction, and whether it got anywhere.
   */
  routeTriggers(lane: string): Promise<{ resumes: string[]; routed: boolean }>;
  readPolicyVersion(): Promise<number>;
  /** Tells live Tickets of a Policy version that affects them. */
  announcePolicy(): Promise<void>;
}

const nowhere = (why: string): Routing => ({ deliveries: [], explicit: false, why });

function heldThreads(open: OpenEval[]): string[] {
  return open.flatMap(({ candidate, phase }) =>
    phase !== 'decided' && blocksThread(candidate) ? candidate.thread : [],
  );
}

export function routingActivities({ services, control, longWork }: Dependencies): RoutingActivities {
  const { store, log } = services;

  /** A stop passes a Thread's hold, and does not wait for its Source. Anyone else's `stop` is an ordinary message. */
  async function gatherStops(batch: Batch): Promise<void> {
    const roster = await Roster.loadForStop(services);
    for (const trigger of await store.triggers.unrouted(STOP_LANE, [], BATCH_SIZE)) {
      const senders = await roster.senders(trigger).catch((error: unknown) => {
        if (!(error instanceof PermanentError)) throw error;
      });
      if (!senders || !isAllowedPerson(senders)) await store.triggers.moveToLane(trigger.id, sourceOf(trigger.thread));
      else addToBatch(batch, trigger, await correctAfterRestore(services, trigger, PLAIN_STOP).catch(() => PLAIN_STOP));
    }
  }

  /** A Thread whose Trigger meets an outage waits, with its later ones, and other Threads go on. */
  async function gather(lane: string, batch: Batch): Promise<void> {
    const roster = await Roster.load(services);
    const waiting = heldThreads(await store.evals.list());
    for (let triggers: Trigger[]; !batch.reasons.length;) {
      triggers = await store.triggers.unrouted(lane, waiting, BATCH_SIZE);
      if (!triggers.length) return;
      const calledOff = await store.triggers.calledOff(triggers);
      for (const trigger of triggers) {
        if (waiting.includes(trigger.thread)) continue;
        try {
          const isVoid = calledOff.has(trigger.id) && isMessage(trigger) && !isPlainStop(trigger);
          addToBatch(batch, trigger, isVoid ? nowhere(CALLED_OFF) : await routeTrigger(services, roster, trigger));
        } catch (error) {
          if (error instanceof PermanentError) addToBatch(batch, trigger, nowhere(error.message));
          else if (error instanceof RetryableError) {
            waiting.push(trigger.thread);
            log.debug({ thread: trigger.thread }, `Its Triggers wait. ${messageOf(error)}`);
          } else throw error;
        }
      }
    }
  }

  async function routeTriggers(lane: string) {
    const batch = emptyBatch();
    await (lane === STOP_LANE ? gatherStops(batch) : gather(lane, batch));
    for (const [ticket, inputs] of batch.deliveries) {
      await store.subscriptions.addDeliveries(ticket, inputs);
      await control.deliver(
        await store.tickets.get(ticket),
        inputs.map(({ id }) => id),
      );
    }
    if (batch.reasons.length) {
      await store.transaction(async ({ evals, triggers }) => {
        for (const { sender: _, ...candidate } of batch.candidates) await evals.open(candidate);
        for (const { why, ids } of batch.reasons) await triggers.markRouted(ids, why);
      });
    }
    return { resumes: batch.resumes, routed: lane === STOP_LANE || batch.reasons.length > 0 };
  }

  return {
    async readRouterWork(known) {
      const open = await store.evals.list();
      const lanes = await store.triggers.waitingLanes(heldThreads(open));
      return { lanes, evals: limitOpenEvals(open).filter(({ candidate }) => !known.includes(candidate.key)) };
    },

    routeTriggers: (lane) => longWork.run(`route:${lane}`, () => routeTriggers(lane)),

    readPolicyVersion: async () => (await store.policy()).version,

    announcePolicy: () => announcePolicy(services),
  };
}
