import type { Trigger } from '../../../domain/trigger/trigger.js';
import type { Repository } from '../client/github-client.js';
import { hasUnfinishedRun } from '../forge/checks.js';
import { storeTriggers } from './new-triggers.js';

/** Tells one result from another. An App's check keeps its id when it is run again, and only its end differs. */
export function resultKey({ id, ref }: Trigger): string {
  return ref?.ended ? `${id}-${ref.ended}` : id;
}

/** The Trigger to store for a result, unless it has one. */
async function unlessStored({ intake }: Pick<Repository, 'intake'>, trigger: Trigger): Promise<Trigger[]> {
  const first = await intake.find(trigger.id);
  if (!first) return [trigger];
  const ranAgain = Number(trigger.ref?.ended) * 1000 > Date.parse(first.at);
  return ranAgain && !(await intake.find(resultKey(trigger))) ? [{ ...trigger, id: resultKey(trigger) }] : [];
}

/**
 * Stores the new ones among a head's finished checks and its conflict. A result that would pass for the head's last
 * while more checks are to come is held back, unless it is a failure. Returns whether any was.
 */
export async function storeResults(repository: Repository, results: Trigger[]): Promise<{ heldBack: boolean }> {
  const fresh = (await Promise.all(results.map((trigger) => unlessStored(repository, trigger)))).flat();
  const last = fresh.find((trigger) => trigger.kind === 'check' && trigger.allFinished);
  const isEarly = last?.kind === 'check' && (await hasUnfinishedRun(repository, last.head));
  const due = fresh.flatMap((trigger): Trigger[] => {
    if (!isEarly || trigger.kind !== 'check') return [trigger];
    return trigger.result === 'failed' ? [{ ...trigger, allFinished: false }] : [];
  });
  await storeTriggers(repository, due);
  return { heldBack: due.length < fresh.length };
}
