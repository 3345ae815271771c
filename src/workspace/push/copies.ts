/** Some commits are pushed as copies, while the Executor's branch still has the originals. */
import type { DirectoryRecord } from '../environment/ticket-folder.js';
import type { Git } from '../git/git.js';
import type { CommitRange } from './content.js';
import { correctTree } from './relay-addresses.js';
import { copyCommits, unpublishedCommits, writeCommit, type Copies } from './rewrite.js';

/** How far back from a merged head the Ticket's commits are looked for. */
const MERGED_DEPTH = 5000;

type Pushed = DirectoryRecord['copies'];

/**
 * Maps the Executor's commits to those to push: a copy that was pushed before, so that later pushes only add to it, or
 * else a new copy with the corrected `files`.
 */
export async function copiesToPush(git: Git, work: CommitRange, files: Copies, earlier: Pushed = {}): Promise<Copies> {
  if (files.size === 0 && Object.keys(earlier).length === 0) return new Map();
  return copyCommits(await unpublishedCommits(git, work), async (commit, parents) => {
    const pushed = earlier[commit.id];
    // The mirror lacks a copy whose push failed.
    if (pushed && (await git.commit(pushed))) return pushed;
    const tree = await correctTree(git, commit.tree, files);
    const isSame = tree === commit.tree && parents.join() === commit.parents.join();
    return isSame ? commit.id : writeCommit(git, { ...commit, tree, parents });
  });
}

/** A head that was merged, and the Executor's commits whose copies were merged with it. */
export async function mergedCommits(git: Git, head: string, earlier: Pushed = {}): Promise<string[]> {
  const copies = Object.entries(earlier);
  if (copies.length === 0) return [head];
  const merged = new Set(await git.lines(['rev-list', '--ignore-missing', '-n', String(MERGED_DEPTH), head, '--']));
  return [head, ...copies.filter(([, copy]) => merged.has(copy)).map(([commit]) => commit)];
}
