import { evaluate } from '../agent/eval/evaluate.js';
import { storeDecision, conclusionOf } from '../agent/eval/store-decision.js';
import { Roster } from '../agent/eval/roster.js';
import { needsOperator, NoAnswer, OverBudget } from '../agent/model/errors.js';
import { storePaidResult } from '../agent/model/paid-result.js';
import type { EvalResult, Candidate, DecisionActions } from '../domain/eval/decision.js';
import { unavailable } from '../domain/eval/verdict.js';
import { isRetryable, messageOf } from '../domain/errors.js';
import type { Dependencies } from './dependencies.js';
import { unlessLongOutage, type LongOutage, type OutageOptions } from './outage.js';

const ATTEMPTS = 3;

export interface EvalActivities {
  /** One attempt at an Eval. Its result is stored under today's Policy version. */
  evaluate(candidate: Candidate, options: OutageOptions): Promise<LongOutage | void>;
  /** Stores the Decision. Gives nothing if the Policy has changed meanwhile, and the Eval must run again. */
  decide(candidate: Candidate): Promise<DecisionActions | undefined>;
  /** Starts, attaches to or stops the Tickets that a Decision names. */
  carryOut(conclusion: DecisionActions): Promise<void>;
  closeEval(key: string): Promise<void>;
}

export function evalActivities({ services, control, longWork }: Dependencies): EvalActivities {
  const { store } = services;
  const keyOf = ({ key }: Candidate, version: number) => `${key}:${version}`;

  /** An outage is waited out. Other failures are counted in the store, where a slow worker's retries do not count. */
  async function afterFailure(candidate: Candidate, error: unknown): Promise<EvalResult> {
    const settled = (cause: Parameters<typeof unavailable>[2]) => ({
      strength: candidate.strength,
      checked: unavailable(candidate, services.secrets.mask(messageOf(error)), cause),
    });
    if (error instanceof OverBudget) return settled('budget');
    if (isRetryable(error) && !(error instanceof NoAnswer)) throw error;
    if ((await store.evals.countFailure(candidate.key)) < ATTEMPTS) throw error;
    return settled(needsOperator(error) ? 'model' : 'other');
  }

  async function attempt(candidate: Candidate, roster: Roster, signal: AbortSignal): Promise<void> {
    const key = keyOf(candidate, roster.policy.version);
    const [first, ...rest] = await store.triggers.all(candidate.triggers);
    if (!first || (await store.evalResults.get(key))) return;
    const assessment = await evaluate(services, roster, candidate, [first, ...rest], signal).catch((error: unknown) => {
      signal.throwIfAborted();
      return afterFailure(candidate, error);
    });
    await storePaidResult(services, signal, ({ evalResults }) => evalResults.add(key, assessment));
  }

  return {
    async evaluate(candidate, options) {
      const roster = await (candidate.purpose === 'stop' ? Roster.loadForStop(services) : Roster.load(services));
      const key = keyOf(candidate, roster.policy.version);
      return unlessLongOutage(
        options,
        longWork.run(`eval:${key}`, (signal) => attempt(candidate, roster, signal)),
      );
    },

    decide: (candidate) =>
      longWork.run(`decision:${candidate.key}`, async () => {
        const earlier = await conclusionOf(services, candidate);
        if (earlier) return earlier;
        const request = (await store.triggers.all(candidate.triggers)).at(-1);
        if (!request) return { stop: [] };
        const { version: policyVersion } = await store.policy();
        const assessment = await store.evalResults.get(keyOf(candidate, policyVersion));
        return assessment && storeDecision(services, { ...assessment, candidate, request, policyVersion });
      }),

    async carryOut({ deliver, stop }) {
      if (deliver) await control.deliver(await store.tickets.get(deliver.ticket), deliver.triggers);
      await Promise.all(stop.map((ticket) => control.stop(ticket)));
    },

    closeEval: (key) => store.evals.close(key),
  };
}
