import { PermanentError } from '../../domain/errors.js';
import type { Explanation } from '../../domain/eval/explanation.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { Trigger } from '../../domain/trigger/trigger.js';
import type { Services } from '../services.js';
import { evaluate, type EvalServices } from './evaluate.js';
import { Roster } from './roster.js';
import { routeTrigger } from './route.js';

async function lookUpMessage({ sources }: Pick<Services, 'sources'>, url: string): Promise<Trigger> {
  for (const source of sources) {
    const trigger = await source.lookUp?.(url.trim());
    if (trigger) return trigger;
  }
  throw new PermanentError(
    'That is not the link of an issue, pull request or comment in a repository that the agent watches.',
  );
}

async function loadPast({ store }: Pick<Services, 'store'>, { id, thread }: Trigger): Promise<Explanation['past']> {
  const routing = await store.triggers.routing(id);
  if (!routing) return null;
  const decisions = await store.decisions.list({ limit: 200 }, { thread });
  return {
    routing,
    decisions: decisions.filter(({ triggers }) => triggers.some((other) => other === id || other.startsWith(`${id}:`))),
  };
}

/** A dry run: what became of a message, and what the gate and the router would do with it now. It starts and posts nothing. */
export async function explain(services: EvalServices, url: string, askModel: boolean): Promise<Explanation> {
  const trigger = await lookUpMessage(services, url);
  const { id, thread, sender, text } = trigger;
  const roster = await Roster.load(services);
  const { evaluate: admitted, explicit, deliveries, why } = await routeTrigger(services, roster, trigger);
  const candidate = admitted && askModel && { key: id, thread, triggers: [id], ...admitted };
  const checked =
    candidate && (await evaluate(services, roster, candidate, [trigger], new AbortController().signal)).checked;
  const tickets = deliveries.map(({ ticket }) => ticket);
  return {
    message: { thread, sender: sender.login, url: trigger.url, excerpt: oneLine(services.secrets.mask(text), 200) },
    past: await loadPast(services, trigger),
    gate: { strength: admitted?.strength ?? (explicit ? 'explicit' : null), why, tickets },
    router: checked
      ? { decision: checked.decision, wouldAccept: checked.wouldAccept, reason: checked.reason, rules: checked.rules }
      : null,
    policyVersion: roster.policy.version,
  };
}
