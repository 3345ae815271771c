/** Keeps saved settings and the variables that first gave them in step, as far as that is safe. */
import { seedChanges, readFieldValues, type Seeded, type SeedValues } from '../domain/settings/seeded.js';
import type { Transaction } from './store.js';

type Queries = Pick<Transaction, 'settings' | 'appliedVariables' | 'droppedLogins' | 'policies'>;

const fieldKey = ({ block, field }: Seeded) => `${block}:${field}`;
const without = (values: string[], others: string[]) => values.filter((value) => !others.includes(value));

async function loadSeedValues({ settings, appliedVariables, policies }: Queries, seeded: Seeded): Promise<SeedValues> {
  const given = readFieldValues(settings.definition.seeds[seeded.block], seeded);
  const saved = readFieldValues(await settings.get(seeded.block), seeded);
  const applied = await appliedVariables.get(fieldKey(seeded));
  if (applied) return { given, saved, applied };
  // Nothing is remembered from before an upgrade, but the first Policy version is always the variable's.
  const first = seeded.source && given.length ? readFieldValues(await policies.get(1), seeded) : given;
  return { given, saved, applied: first };
}

/** Remembers the values of the variables that are in force, so that a later change of them is noticed. */
export async function noteAppliedVariables(store: Queries): Promise<void> {
  for (const seeded of store.settings.definition.seeded) {
    const { given, saved, applied } = await loadSeedValues(store, seeded);
    const inForce = given.filter((value) => saved.includes(value));
    const kept = seeded.source || !inForce.length ? applied : [];
    await store.appliedVariables.set(fieldKey(seeded), [...new Set([...kept, ...inForce])]);
  }
}

/**
 * Removes from a saved allowed list the logins that have left its variable, and returns them. They come back if the
 * variable names them again, so that one start from a folder without `.env` loses nobody.
 */
export async function followAllowedVariables(store: Queries): Promise<string[]> {
  const left: string[] = [];
  for (const seeded of store.settings.definition.seeded) {
    if (!seeded.source) continue;
    const { value, revision } = structuredClone(await store.settings.block('policy'));
    const values = await loadSeedValues(store, seeded);
    const { removed, ignored } = seedChanges(values);
    const dropped = (await store.droppedLogins.get(fieldKey(seeded))) ?? [];
    const leaving = removed.filter((login) => values.saved.includes(login));
    const returning = ignored.filter((login) => dropped.includes(login));
    if (leaving.length || returning.length) {
      const people = value.sources[seeded.source]!;
      const staying = people.allowed.filter(({ id }) => !leaving.includes(id.toLowerCase()));
      people.allowed = [...staying, ...returning.map((id) => ({ id }))];
      if (!(await store.settings.save('policy', value, revision)))
        return [...left, ...(await followAllowedVariables(store))];
      await store.droppedLogins.set(fieldKey(seeded), [...without(dropped, returning), ...leaving]);
      left.push(...leaving);
    }
    await store.appliedVariables.set(fieldKey(seeded), without(values.applied, removed));
  }
  return left;
}

/** A sentence for each variable that was changed after its block was saved, and so has no effect. */
export async function ignoredVariables(store: Queries, env: NodeJS.ProcessEnv): Promise<string[]> {
  const sentences: string[] = [];
  for (const seeded of store.settings.definition.seeded) {
    const { ignored } = seedChanges(await loadSeedValues(store, seeded));
    if (!ignored.length) continue;
    const { block, field, variables } = seeded;
    const variable = variables.find((name) => env[name]) ?? variables[0];
    sentences.push(
      `${variable} now has ${ignored.join(', ')}, with no effect: the settings block ${block} was saved, and wins. Change its ${field} in the panel, or take the change back.`,
    );
  }
  return sentences;
}
