import { assess, type Assessment } from '../agent/eval/assess.js';
import { conclude, conclusionOf } from '../agent/eval/conclude.js';
import { Roster } from '../agent/eval/roster.js';
import { needsOperator, NoAnswer, OverBudget } from '../agent/model/errors.js';
import { storePaidResult } from '../agent/model/paid-result.js';
import type { Candidate, Conclusion } from '../domain/eval/decision.js';
import { unavailable } from '../domain/eval/settle.js';
import { isRetryable, messageOf } from '../domain/errors.js';
import type { Dependencies } from './dependencies.js';
import { unlessLongOutage, type LongOutage, type OutageOptions } from './outage.js';

const ATTEMPTS = 3;

export interface EvalActivities {
  /** One attempt at an Eval. Its result is stored under today's Policy version. */
  assess(candidate: Candidate, options: OutageOptions): Promise<LongOutage | void>;
  /** Stores the Decision. Gives nothing if the Policy has changed meanwhile, and the Eval must run again. */
  decide(candidate: Candidate): Promise<Conclusion | undefined>;
  /** Starts, attaches to or stops the Tickets that a Decision names. */
  carryOut(conclusion: Conclusion): Promise<void>;
  closeEval(key: string): Promise<void>;
}

export function evalActivities({ services, control, longWork }: Dependencies): EvalActivities {
  const { store } = services;
  const keyOf = ({ key }: Candidate, version: number) => `assessment:${key}:${version}`;

  /** An outage is waited out. Other failures are counted in the store, where a slow worker's retries do not count. */
  async function afterFailure(candidate: Candidate, error: unknown): Promise<Assessment> {
    const settled = (cause: Parameters<typeof unavailable>[2]) => ({
      strength: candidate.strength,
      settlement: unavailable(candidate, services.secrets.mask(messageOf(error)), cause),
    });
    if (error instanceof OverBudget) return settled('budget');
    if (isRetryable(error) && !(error instanceof NoAnswer)) throw error;
    if ((await store.evals.countFailure(candidate.key)) < ATTEMPTS) throw error;
    return settled(needsOperator(error) ? 'model' : 'other');
  }

  async function attempt(candidate: Candidate, roster: Roster, signal: AbortSignal): Promise<void> {
    const key = keyOf(candidate, roster.policy.version);
    const [first, ...rest] = await store.triggers.all(candidate.triggers);
    if (!first || (await store.effects.get(key))) return;
    const assessment = await assess(services, roster, candidate, [first, ...rest], signal).catch((error: unknown) => {
      signal.throwIfAborted();
      return afterFailure(candidate, error);
    });
    await storePaidResult(services, signal, ({ effects }) => effects.finish(key, null, assessment));
  }

  return {
    async assess(candidate, options) {
      const roster = await (candidate.purpose === 'stop' ? Roster.hurried(services) : Roster.today(services));
      const key = keyOf(candidate, roster.policy.version);
      return unlessLongOutage(
        options,
        longWork.run(key, (signal) => attempt(candidate, roster, signal)),
      );
    },

    decide: (candidate) =>
      longWork.run(`decision:${candidate.key}`, async () => {
        const earlier = await conclusionOf(services, candidate);
        if (earlier) return earlier;
        const request = (await store.triggers.all(candidate.triggers)).at(-1);
        if (!request) return { stop: [] };
        const { version: policyVersion } = await store.policy();
        const assessment = (await store.effects.get<Assessment>(keyOf(candidate, policyVersion)))?.result;
        return assessment && conclude(services, { ...assessment, candidate, request, policyVersion });
      }),

    async carryOut({ deliver, stop }) {
      if (deliver) await control.deliver(await store.tickets.get(deliver.ticket), deliver.triggers);
      await Promise.all(stop.map((ticket) => control.stop(ticket)));
    },

    closeEval: (key) => store.evals.close(key),
  };
}
