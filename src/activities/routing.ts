import { Roster } from '../agent/eval/roster.js';
import { routingOf } from '../agent/eval/route.js';
import { noteFor } from '../agent/note.js';
import { addToBatch, emptyBatch, type Batch } from '../domain/eval/batch.js';
import type { Routing } from '../domain/eval/routing.js';
import { Refusal } from '../domain/failure.js';
import { LIVE_STAGES } from '../domain/ticket/state.js';
import type { Dependencies } from './dependencies.js';

const BATCH_SIZE = 100;
const POLICY_TOLD = 'policy-told';

export interface RoutingActivities {
  /**
   * Takes the oldest Triggers through the gate, and delivers those that Tickets subscribe to.
   * Those that go to Eval stay unrouted until the router has them safe, and calls `markRouted`.
   */
  routeTriggers(
    heldThreads: string[],
  ): Promise<Pick<Batch, 'candidates' | 'resumes'> & { toMark: Batch['toEval']; more: boolean }>;
  markRouted(triggers: Batch['toEval']): Promise<void>;
  /** Tells live Tickets of a Policy version that affects them, and gives that version. */
  announcePolicy(): Promise<number>;
}

function unroutable(error: unknown): Routing {
  if (error instanceof Refusal) return { deliveries: [], explicit: false, why: error.message };
  throw error;
}

export function routingActivities({ parts, control }: Dependencies): RoutingActivities {
  const { store } = parts;

  async function markRouted(triggers: Batch['toEval']): Promise<void> {
    for (const { why, ids } of triggers) await store.triggers.markRouted(ids, why);
  }

  return {
    markRouted,

    async routeTriggers(heldThreads) {
      const triggers = await store.triggers.unrouted(heldThreads, BATCH_SIZE);
      const roster = await Roster.today(parts);
      const batch = emptyBatch();
      for (const trigger of triggers)
        addToBatch(batch, trigger, await routingOf(parts, roster, trigger).catch(unroutable));
      for (const [ticket, inputs] of batch.deliveries) {
        await store.subscriptions.addDeliveries(ticket, inputs);
        await control.deliver(
          await store.tickets.get(ticket),
          inputs.map(({ id }) => id),
        );
      }
      await markRouted(batch.done);
      return {
        candidates: batch.candidates,
        resumes: batch.resumes,
        toMark: batch.toEval,
        more: triggers.length === BATCH_SIZE,
      };
    },

    async announcePolicy() {
      const roster = await Roster.today(parts);
      const { version, rules } = roster.policy;
      const told = await store.marks.get<number>(POLICY_TOLD);
      if (told === version) return version;
      const before = await store.policies.get(told ?? version);
      const live = await store.tickets.inStages(LIVE_STAGES);
      for (const ticket of live.filter(({ mandate }) => mandate.policyVersion < version)) {
        const changes = ticket.mandate.rules.flatMap((id) => {
          const [old, rule] = [before?.rules ?? [], rules].map(
            (list) => list.find((one) => one.id === id && one.enabled)?.instructions,
          );
          return old === rule
            ? []
            : [rule ? `The rule ${id} now reads: ${rule}` : `The rule ${id} is no longer in force.`];
        });
        if (!(await roster.upholds(ticket)))
          changes.push(`${ticket.mandate.requester} could no longer start this work.`);
        const text = `The Policy has changed. ${changes.join(' ')} Your Mandate stands; weigh this before you go further.`;
        if (changes.length)
          await parts.addTriggers([noteFor(ticket, `policy:${version}:${ticket.id}`, 'Policy', text)]);
      }
      await store.marks.set(POLICY_TOLD, version);
      return version;
    },
  };
}
