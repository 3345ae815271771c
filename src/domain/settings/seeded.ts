/**
 * Variables give a block its value until it is first saved. To tell a variable that was changed later from a setting
 * that was, each variable's values are remembered from when they were in force.
 */
import type { BlockName, Settings } from './blocks.js';

export interface Seeded {
  block: BlockName;
  /** The field, as a person finds it in the block. */
  field: string;
  /** Those that give it, of which the first that is set wins. */
  variables: string[];
  /** For an allowed list, its Source. */
  source?: keyof Settings['policy']['sources'];
}

export const SEEDED: Seeded[] = [
  { block: 'policy', field: 'sources.github.allowed', variables: ['SUPERAGENT_ALLOWED'], source: 'github' },
  { block: 'policy', field: 'sources.feishu.allowed', variables: ['SUPERAGENT_FEISHU_ALLOWED'], source: 'feishu' },
  { block: 'source:github', field: 'config.repository', variables: ['SUPERAGENT_REPOSITORY'] },
  { block: 'source:github', field: 'config.pollSeconds', variables: ['SUPERAGENT_POLL_SECONDS'] },
  { block: 'executor', field: 'model', variables: ['SUPERAGENT_MODEL'] },
  { block: 'eval', field: 'model', variables: ['SUPERAGENT_ROUTER_MODEL', 'SUPERAGENT_MODEL'] },
];

/** A field of a block or of its seed, without case: its one value, or the logins of its list. */
export function valuesIn(block: unknown, { field }: Seeded): string[] {
  const value = field.split('.').reduce((part, key) => (part as Record<string, unknown> | undefined)?.[key], block);
  const values = [(value ?? []) as string | number | { id: string }[]].flat();
  return values.map((each) => String(typeof each === 'object' ? each.id : each).toLowerCase());
}

export interface SeedValues {
  /** What the variable says now. */
  given: string[];
  /** What the setting says now. */
  saved: string[];
  /** What the variable said while the setting said it too. */
  applied: string[];
}

/** `removed` has left the variable since it was in force, and `ignored` has come into it with no effect. */
export function seedChanges({ given, saved, applied }: SeedValues): { removed: string[]; ignored: string[] } {
  return {
    removed: applied.filter((value) => !given.includes(value)),
    ignored: given.filter((value) => !applied.includes(value) && !saved.includes(value)),
  };
}
