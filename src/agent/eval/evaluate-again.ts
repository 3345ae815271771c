import type { Decision } from '../../domain/eval/decision.js';
import type { Transaction } from '../../store/store.js';

/** Opens a new Eval of an unavailable Decision's messages. `automatic`: the model works again, and no person asked. */
export async function evaluateAgain(store: Transaction, decision: Decision, automatic?: true): Promise<void> {
  const { id, thread, triggers, strength, purpose } = decision;
  await store.evals.open({ key: `again:${id}`, thread, triggers, strength, purpose, automatic });
  await store.decisions.markEvaluatedAgain(id);
}
