import type { Decision } from '../../domain/eval/decision.js';
import type { Transaction } from '../../store/store.js';

/** Opens a new Eval for an `unavailable` Decision. `automatic`: the model is back, and no person asked for this. */
export async function evaluateAgain(store: Transaction, decision: Decision, automatic?: true): Promise<void> {
  const { id, thread, triggers, strength, purpose } = decision;
  await store.evals.open({ key: `again:${id}`, thread, triggers, strength, purpose, automatic });
  await store.decisions.markEvaluatedAgain(id);
}
