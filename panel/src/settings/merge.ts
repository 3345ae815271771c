export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `theirs`, with each field that `mine` changed since `base`. A list counts as one field. */
export function merged(base: unknown, mine: unknown, theirs: unknown): unknown {
  if (isSame(base, mine)) return theirs;
  if (!isRecord(base) || !isRecord(mine) || !isRecord(theirs)) return mine;
  const fields = Object.keys({ ...theirs, ...mine }).map((key) => [key, merged(base[key], mine[key], theirs[key])]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
