/**
 * Environment variables give a settings block its values until the block is first saved. The values that each variable
 * had while it was in force are stored, so that a later change of the variable can be noticed.
 */
import type { BlockName, Seeds } from './blocks.js';

export interface Seeded {
  block: BlockName;
  /** The field, as a person finds it in the block. */
  field: string;
  /** The variables that give the field its value. The first that is set wins. */
  variables: string[];
  /** For an allowed list, its Source. */
  source?: string;
}

export const MODEL_SEEDS: Seeded[] = [
  { block: 'executor', field: 'model', variables: ['SUPERAGENT_MODEL'] },
  { block: 'eval', field: 'model', variables: ['SUPERAGENT_ROUTER_MODEL', 'SUPERAGENT_MODEL'] },
];

/** The blocks' values that the parsed `variables` give. */
export function buildSeeds(seeded: Seeded[], variables: Record<string, unknown>): Seeds {
  const seeds: Record<string, unknown> = {};
  for (const { block, field, variables: names } of seeded) {
    const path = [block, ...field.split('.')];
    const parent = path.slice(0, -1).reduce((part, key) => (part[key] ??= {}) as typeof seeds, seeds);
    parent[path.at(-1)!] = names.map((name) => variables[name]).find((value) => value !== undefined);
  }
  return seeds as Seeds;
}

/** A field of a block or of its seed, without case: its one value, or the logins of its list. */
export function readFieldValues(block: unknown, { field }: Seeded): string[] {
  const value = field.split('.').reduce((part, key) => (part as Record<string, unknown> | undefined)?.[key], block);
  const values = [(value ?? []) as string | number | { id: string }[]].flat();
  return values.map((each) => String(typeof each === 'object' ? each.id : each).toLowerCase());
}

export interface SeedValues {
  /** What the variable says now. */
  given: string[];
  /** What the setting says now. */
  saved: string[];
  /** What the variable said when it was last in force. */
  applied: string[];
}

/** `removed` has left the variable since it was in force, and `ignored` has come into it with no effect. */
export function seedChanges({ given, saved, applied }: SeedValues): { removed: string[]; ignored: string[] } {
  return {
    removed: applied.filter((value) => !given.includes(value)),
    ignored: given.filter((value) => !applied.includes(value) && !saved.includes(value)),
  };
}
