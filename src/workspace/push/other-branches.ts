import { quote } from 'shell-quote';
import { PermanentError } from '../../domain/errors.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { Git } from '../git/git.js';
import type { Mirror } from '../git/mirror.js';
import { addedRevisions, type CommitRange } from './content.js';

const BRANCHES_COMPARED = 20;

interface Proposal {
  base: string;
  /** The Ticket's branches on the remote, and the commits that it was the first to push. */
  branches: string[];
  own: string[];
}

async function listBranches({ git }: Mirror, filter: string[] = []): Promise<{ name: string; commit: string }[]> {
  const format = '--format=%(refname:lstrip=2) %(objectname)';
  const lines = await git.lines(['for-each-ref', format, '--sort=committerdate', ...filter, 'refs/heads']);
  return lines.map((line) => line.split(' ')).map(([name = '', commit = '']) => ({ name, commit }));
}

/** Of the branches that have `commit`, the one that has least on top of it. */
async function findNearestBranch(mirror: Mirror, commit: string, except: string[]): Promise<string> {
  const having = (await listBranches(mirror, ['--contains', commit])).filter(({ name }) => !except.includes(name));
  let nearest = { name: '', distance: Infinity };
  for (const { name, commit: tip } of having.slice(0, BRANCHES_COMPARED)) {
    const distance = Number(await mirror.git.find(['rev-list', '--count', tip, `^${commit}`]));
    if (distance < nearest.distance) nearest = { name, distance };
  }
  return nearest.name;
}

/**
 * Refuses work that was started from another branch than its base, since it would propose that branch's commits too.
 * Only first parents count: a merge commit brings a branch in on purpose.
 */
export async function assertStartsFromBase(
  git: Git,
  mirror: Mirror,
  range: CommitRange,
  { base, branches, own }: Proposal,
): Promise<void> {
  const others = (await listBranches(mirror)).filter(({ name }) => name !== base && !branches.includes(name));
  if (others.length === 0) return;
  const list = ['rev-list', '--first-parent', '--ignore-missing', ...addedRevisions(range)];
  const input = others.map(({ commit }) => `^${commit}\n`).join('');
  const ours = new Set([...own, ...(await git.lines([...list, '--stdin'], { input }))]);
  const theirs = (await git.lines(list)).filter((commit) => !ours.has(commit));
  if (!theirs[0]) return;
  const other = await findNearestBranch(mirror, theirs[0], branches);
  const count = theirs.length === 1 ? 'a commit' : `${theirs.length} commits`;
  throw new PermanentError(
    `Nothing was pushed: your branch is built on ${other}, and would propose ${count} of it for ${base}. If the work is for ${other}, publish with base ${JSON.stringify(other)}. If it is for ${base}, run \`git rebase --onto ${quote([`origin/${base}`])} ${theirs[0]} --autostash\` first. To bring in ${other} on purpose, start from ${base} and merge it with --no-ff.`,
  );
}

export async function describeMissingBase(mirror: Mirror, repository: string, base: string): Promise<string> {
  const names = (await listBranches(mirror)).map(({ name }) => name).reverse();
  return `Nothing was pushed: ${repository} has no branch ${oneLine(base, 200)} to merge this work into. Name one of its branches as base: ${oneLine(names.join(', '), 300)}`;
}
