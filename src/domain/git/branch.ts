import { nthBranch } from '../ticket/name.js';
import type { TicketRecord } from '../ticket/record.js';
import type { WrittenFields } from './pull-fields.js';

/** What the host needs to name the branch of a Ticket's next pull request. */
export interface NewBranch {
  /** The Ticket's name, and the ordinal of this pull request among the Ticket's own. */
  name: string;
  count: number;
  /** The branches of the Ticket's earlier pull requests. These names are never reused, even after deletion. */
  used: string[];
  /** When the Ticket was created. An older commit cannot be the Ticket's. */
  since: string;
}

export function describeNewBranch({ name, createdAt, state: { pulls } }: TicketRecord): NewBranch {
  const own = pulls.filter((pull) => pull.own);
  return { name, count: own.length + 1, used: own.map(({ branch }) => branch), since: createdAt };
}

/**
 * Git keeps refs as files, so a branch cannot lie under another or above it, and on some systems case does not count.
 * A tag of the same name would win wherever people type that name.
 */
function conflictsWith(ref: string, branch: string): boolean {
  const [other, name] = [ref.toLowerCase(), branch.toLowerCase()];
  const own = `refs/heads/${name}`;
  return other === own || other === `refs/tags/${name}` || other.startsWith(`${own}/`) || own.startsWith(`${other}/`);
}

/**
 * The first name that is free among the remote's `refs`: `agent/<name>`, then with a number, and `agent-<name>` beside
 * a branch `agent`. A branch that an interrupted publish of this Ticket has made (`isOwn`) is taken again.
 */
export async function findFreeBranchName(
  { name, count, used }: Omit<NewBranch, 'since'>,
  refs: string[],
  isOwn: (branch: string) => Promise<boolean>,
): Promise<string> {
  for (let number = count; ; number++) {
    const nested = nthBranch(name, number);
    const folder = `refs/heads/${nested.split('/')[0]}`;
    const branch = refs.some((ref) => ref.toLowerCase() === folder) ? nested.replace('/', '-') : nested;
    if (used.includes(branch)) continue;
    const isFree = refs.includes(`refs/heads/${branch}`)
      ? await isOwn(branch)
      : !refs.some((ref) => conflictsWith(ref, branch));
    if (isFree) return branch;
  }
}

/** What a Ticket has published from one of its local branches. */
export interface PublishedBranch {
  pull?: number;
  /** The head that was last published, by the id that it had before the host credited or signed it. */
  head?: string;
  /** The latest heads that `publish` was called on, whatever came of that. */
  tried?: string[];
  written?: WrittenFields;
}
