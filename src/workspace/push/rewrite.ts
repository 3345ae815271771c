import type { Git } from '../git/git.js';
import { addedRevisions, type CommitRange } from './content.js';

interface Person {
  name: string;
  email: string;
  date: string;
}

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  author: Person;
  committer: Person;
  message: string;
}

/** For each commit that was rewritten, the one that takes its place. */
export type Copies = Map<string, string>;

/** What `head` adds, without the commits that the remote has elsewhere: those are not the agent's to rewrite. */
export function unpublishedRevisions(range: CommitRange): string[] {
  return [...addedRevisions(range), '--not', '--alternate-refs'];
}

/** Parents first. */
export async function unpublishedCommits(git: Git, range: CommitRange): Promise<Commit[]> {
  const fields = ['%H', '%T', '%P', '%an', '%ae', '%ad', '%cn', '%ce', '%cd', '%B'];
  const options = ['-z', '--topo-order', '--reverse', '--date=raw', `--format=${fields.join('%n')}`];
  return (await git.lines(['log', ...options, ...unpublishedRevisions(range), '--'])).map((entry) => {
    const [id = '', tree = '', parents = '', ...rest] = entry.split('\n');
    const person = ([name = '', email = '', date = '']: string[]): Person => ({ name, email, date });
    const [author, committer, message] = [person(rest), person(rest.slice(3)), rest.slice(6).join('\n')];
    return { id, tree, parents: parents.split(' ').filter(Boolean), author, committer, message };
  });
}

/** Rewrites commits in order, each on the copies of its parents. `copy` returns a commit's own id to keep it. */
export async function copyCommits(
  commits: Commit[],
  copy: (commit: Commit, parents: string[]) => Promise<string>,
): Promise<Copies> {
  const copies: Copies = new Map();
  for (const commit of commits) {
    const parents = new Set(commit.parents.map((parent) => copies.get(parent) ?? parent));
    const id = await copy(commit, [...parents]);
    if (id !== commit.id) copies.set(commit.id, id);
  }
  return copies;
}

/** Stores a commit, signed if `keyFile` names an SSH key, and gives its id. */
export async function writeCommit(git: Git, commit: Omit<Commit, 'id'>, keyFile?: string): Promise<string> {
  const { tree, parents, author, committer, message } = commit;
  const identity = (role: string, { name, email, date }: Person) => ({
    [`GIT_${role}_NAME`]: name,
    [`GIT_${role}_EMAIL`]: email,
    [`GIT_${role}_DATE`]: `@${date}`,
  });
  const variables = { ...identity('AUTHOR', author), ...identity('COMMITTER', committer) };
  const command = keyFile ? ['-c', 'gpg.format=ssh', 'commit-tree', `-S${keyFile}`] : ['commit-tree'];
  const args = [...command, ...parents.flatMap((parent) => ['-p', parent]), tree];
  return (await git.run(args, { input: message, variables })).trim();
}
