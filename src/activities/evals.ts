import { cancellationSignal } from '@temporalio/activity';
import { assess, type Assessment } from '../agent/eval/assess.js';
import { conclude, conclusionOf } from '../agent/eval/conclude.js';
import { Roster } from '../agent/eval/roster.js';
import { storePaidFor } from '../agent/model/paid-for.js';
import type { Candidate, Conclusion } from '../domain/decision.js';
import { ignored } from '../domain/eval/settle.js';
import { Refusal } from '../domain/failure.js';
import type { Dependencies } from './dependencies.js';

const UNAVAILABLE = 'I could not assess this just now, so I have not acted on it. Please write again later.';

export interface EvalActivities {
  /** One attempt at an Eval. Its result is stored under today's Policy version. */
  assess(candidate: Candidate): Promise<void>;
  /** Stores the Decision. Gives nothing if the Policy has changed meanwhile, and the Eval must run again. */
  decide(candidate: Candidate, failure?: string): Promise<Conclusion | undefined>;
  /** Starts, attaches to or stops the Tickets that a Decision names. */
  carryOut(conclusion: Conclusion): Promise<void>;
}

export function evalActivities({ parts, control }: Dependencies): EvalActivities {
  const { store } = parts;
  const keyOf = ({ key }: Candidate, version: number) => `assessment:${key}:${version}`;

  function unavailable({ strength, purpose }: Candidate, reason: string): Assessment {
    const line = strength === 'explicit' && purpose !== 'watch' ? UNAVAILABLE : undefined;
    return { strength, settlement: { ...ignored(reason, line), decision: 'unavailable' } };
  }

  return {
    async assess(candidate) {
      const roster = await Roster.today(parts);
      const key = keyOf(candidate, roster.policy.version);
      if (await store.effects.get(key)) return;
      const [first, ...rest] = await store.triggers.all(candidate.triggers);
      if (!first) throw new Refusal('Its messages are no longer stored.');
      const signal = cancellationSignal();
      const assessment = await assess(parts, roster, candidate, [first, ...rest], signal);
      await storePaidFor(parts, signal, ({ effects }) => effects.finish(key, null, assessment));
    },

    async decide(candidate, failure) {
      const earlier = await conclusionOf(parts, candidate);
      if (earlier) return earlier;
      const request = (await store.triggers.all(candidate.triggers)).at(-1);
      if (!request) return { stop: [] };
      const { version: policyVersion } = await store.policy();
      const assessment = failure
        ? unavailable(candidate, failure)
        : (await store.effects.get<Assessment>(keyOf(candidate, policyVersion)))?.result;
      return assessment && conclude(parts, { ...assessment, candidate, request, policyVersion });
    },

    async carryOut({ deliver, stop }) {
      if (deliver) await control.deliver(await store.tickets.get(deliver.ticket), deliver.triggers);
      await Promise.all(stop.map((ticket) => control.stop(ticket)));
    },
  };
}
