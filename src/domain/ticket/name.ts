/** A model's suggestion, made safe for a folder and a branch. */
export function safeName(suggestion: string): string {
  const words =
    suggestion
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, 48).replace(/-$/, '') || 'work';
}

/** `name`, `name-2`, `name-3`: the first that is not taken. */
export async function findFreeName(name: string, isTaken: (name: string) => Promise<boolean>): Promise<string> {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? name : `${name}-${count}`;
    if (!(await isTaken(candidate))) return candidate;
  }
}

export function firstBranch(name: string): string {
  return `agent/${name}`;
}

/** The branch of a Ticket's first, second, … pull request. No safe name holds two dashes in a row. */
export function nthBranch(name: string, count: number): string {
  return count === 1 ? firstBranch(name) : `${firstBranch(name)}--${count}`;
}
