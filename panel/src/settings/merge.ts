/** Merges two edits of one value, as git merges two branches. */

export type Side = 'mine' | 'theirs';

/** Something that both changed, differently. A side that removed it has `undefined`. */
export interface Conflict extends Record<Side, unknown> {
  /** Fields by their keys, and a list's items by their names. */
  path: string[];
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Lists in which an item means nothing without its place, such as a command's arguments. */
const SEQUENCES = ['args'];

/** What an item is known by, so that it is still found after an edit. Logins compare without case. */
function itemName(item: unknown): string {
  const name = isRecord(item) ? (item.id ?? item.chatId ?? item.name ?? item.url ?? item) : item;
  if (typeof name !== 'string') return JSON.stringify(name);
  return isRecord(item) ? name.replace(/^@/, '').toLowerCase() : name;
}

function byName(list: unknown[]): Map<string, unknown> {
  const items = new Map<string, unknown>();
  for (const item of list) {
    let name = itemName(item);
    for (let count = 2; items.has(name); count++) name = `${itemName(item)} (${count})`;
    items.set(name, item);
  }
  return items;
}

type Services = Map<string, unknown>;

/** The keys of both sides, in the order of `theirs` unless `mine` has reordered them. */
function keysInOrder(base: Services, mine: Services, theirs: Services): string[] {
  const shared = (one: Services, other: Services) => [...one.keys()].filter((key) => other.has(key));
  const [first, second] = isSame(shared(base, mine), shared(mine, base)) ? [theirs, mine] : [mine, theirs];
  return [...new Set([...first.keys(), ...second.keys()])];
}

/**
 * What `mine` and `theirs` each changed since `base`, field by field and item by item. A conflict takes the side that
 * `choose` gives. With no side it is listed, and the value keeps theirs.
 */
export function merge<Value>(
  versions: Record<'base' | Side, Value>,
  choose: (conflict: Conflict) => Side | undefined = () => undefined,
): { value: Value; conflicts: Conflict[] } {
  const conflicts: Conflict[] = [];

  function mergeParts(path: string[], base: Services, mine: Services, theirs: Services): [string, unknown][] {
    return keysInOrder(base, mine, theirs)
      .map((key): [string, unknown] => [key, mergeAt([...path, key], base.get(key), mine.get(key), theirs.get(key))])
      .filter(([, value]) => value !== undefined);
  }

  function mergeAt(path: string[], base: unknown, mine: unknown, theirs: unknown): unknown {
    if (isSame(base, mine) || isSame(mine, theirs)) return theirs;
    if (isSame(base, theirs)) return mine;
    if (isRecord(mine) && isRecord(theirs)) {
      const fields = (value: unknown) => new Map(Object.entries(isRecord(value) ? value : {}));
      return Object.fromEntries(mergeParts(path, fields(base), fields(mine), fields(theirs)));
    }
    if (Array.isArray(mine) && Array.isArray(theirs) && !SEQUENCES.includes(path.at(-1) ?? '')) {
      const items = mergeParts(path, byName(Array.isArray(base) ? base : []), byName(mine), byName(theirs));
      return items.map(([, item]) => item);
    }
    const conflict = { path, mine, theirs };
    const side = choose(conflict);
    if (!side) conflicts.push(conflict);
    return conflict[side ?? 'theirs'];
  }

  return { value: mergeAt([], versions.base, versions.mine, versions.theirs) as Value, conflicts };
}

export class ConflictError extends Error {
  constructor(readonly conflict: Conflict) {
    super('Someone else has changed this too.');
  }
}

export function mergeOrThrow<Value>(versions: Record<'base' | Side, Value>): Value {
  return merge(versions, (conflict) => {
    throw new ConflictError(conflict);
  }).value;
}
