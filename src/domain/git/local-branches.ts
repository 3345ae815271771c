import type { PullState } from '../ticket/state.js';
import type { PublishedBranch } from './branch.js';

/** A branch in a Ticket's directory. */
export interface LocalBranch {
  name: string;
  /** The commits that it has stood at, newest first. They follow it through a rename. */
  heads: string[];
}

/** What is stored of a Ticket's local branches, by their names. */
export type PublishedBranches = Map<string, PublishedBranch>;

/** The heads of a pull request that the Ticket pushed, under the ids that the remote and the directory have for them. */
export function publishedHeads({ number, pushed }: PullState, records: PublishedBranches): string[] {
  return [...pushed, ...[...records.values()].flatMap(({ pull, head }) => (pull === number && head) || [])];
}

/**
 * The local branches whose commits go to `pull`. The stored name alone cannot tell: a branch may have been renamed and
 * its name used again, the directory may be a new one, and release 0.1.0 stored no name.
 * `first` is the branch that the Ticket's first directory started on.
 */
export function findLocalBranches(
  pull: PullState,
  { branches, records, first }: { branches: LocalBranch[]; records: PublishedBranches; first: string },
): string[] {
  const published = publishedHeads(pull, records);
  const hasHad = ({ heads }: LocalBranch) => heads.some((head) => published.includes(head));
  // A branch that only started from a published head is a new one on top of it.
  const hasMade = ({ heads }: LocalBranch) => heads.some((head) => head !== heads.at(-1) && published.includes(head));
  const stored = [...records].flatMap(([name, record]) => (record.pull === pull.number ? name : []));
  const names = stored.length ? stored : [pull.branch, ...(pull.own || !pull.branch ? [first] : [])];
  const free = branches.filter(({ name }) => (records.get(name)?.pull ?? pull.number) === pull.number);
  const named = free.filter(({ name }) => names.includes(name));
  // A checkout of the remote's branch, whatever its name stood for in an earlier directory.
  const checkedOut = branches.filter(({ name }) => name === pull.branch);
  const movedOn = checkedOut.filter((branch) => free.includes(branch) && branch.name !== first);
  const clues = [named.filter(hasHad), free.filter(hasMade), checkedOut.filter(hasHad), named, movedOn];
  return (clues.find(({ length }) => length) ?? []).map(({ name }) => name);
}
