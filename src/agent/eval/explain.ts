import type { Explanation } from '../../domain/explanation.js';
import { Refusal } from '../../domain/failure.js';
import { oneLine } from '../../domain/text.js';
import type { Trigger } from '../../domain/trigger.js';
import type { Parts } from '../parts.js';
import { assess } from './assess.js';
import { Roster } from './roster.js';
import { routingOf } from './route.js';

async function lookUp({ sources }: Parts, url: string): Promise<Trigger> {
  for (const source of sources) {
    const trigger = await source.lookUp?.(url.trim());
    if (trigger) return trigger;
  }
  throw new Refusal(
    'That is not the link of an issue, pull request or comment in a repository that the agent watches.',
  );
}

async function pastOf({ store }: Parts, { id, thread }: Trigger): Promise<Explanation['past']> {
  const routing = await store.triggers.routing(id);
  if (!routing) return null;
  const decisions = await store.decisions.list({ limit: 200 }, { thread });
  return {
    routing,
    decisions: decisions.filter(({ triggers }) => triggers.some((other) => other === id || other.startsWith(`${id}:`))),
  };
}

/** A dry run: what became of a message, and what the gate and the router would do with it now. It starts and posts nothing. */
export async function explain(parts: Parts, url: string, { askModel }: { askModel: boolean }): Promise<Explanation> {
  const trigger = await lookUp(parts, url);
  const { id, thread, sender, text } = trigger;
  const roster = await Roster.today(parts);
  const { evaluate, explicit, deliveries, why } = await routingOf(parts, roster, trigger);
  const candidate = evaluate && askModel && { key: id, thread, triggers: [id], ...evaluate };
  const settled =
    candidate && (await assess(parts, roster, candidate, [trigger], new AbortController().signal)).settlement;
  return {
    message: { thread, sender: sender.login, url: trigger.url, excerpt: oneLine(parts.secrets.mask(text), 200) },
    past: await pastOf(parts, trigger),
    gate: {
      strength: evaluate?.strength ?? (explicit ? 'explicit' : null),
      why,
      tickets: deliveries.map(({ ticket }) => ticket),
    },
    router: settled
      ? { decision: settled.decision, wouldAccept: settled.wouldAccept, reason: settled.reason, rules: settled.rules }
      : null,
    policyVersion: roster.policy.version,
  };
}
