/** Some commits are pushed as copies, while the Executor's branch still has the originals. */
import type { DirectoryRecord } from '../environment/ticket-folder.js';
import type { Git } from '../git/git.js';
import type { CommitRange } from './content.js';
import { correctTree } from './relay-addresses.js';
import { copyCommits, unpublishedCommits, writeCommit, type Commit, type Copies } from './rewrite.js';

/** How far back from a merged head the Ticket's commits are looked for. */
const MERGED_DEPTH = 5000;

type Pushed = DirectoryRecord['copies'];

interface Corrections {
  /** For each file that must differ, the blob that takes its place. */
  files: Copies;
  coAuthor: string | undefined;
  agentEmail: string;
}

/** Somebody else's commit that the agent only moved, and a merge, owe the requester nothing. */
async function creditedMessage(git: Git, commit: Commit, { coAuthor, agentEmail }: Corrections): Promise<string> {
  const { message, author, parents } = commit;
  if (!coAuthor || author.email !== agentEmail || parents.length > 1 || message.includes(coAuthor)) return message;
  const input = `${message.trimEnd()}\n`;
  return git.run(['interpret-trailers', '--no-divider', '--trailer', `Co-authored-by: ${coAuthor}`], { input });
}

/**
 * Maps the Executor's commits to those to push: a copy that was pushed before, so that later pushes only add to it, or
 * else a new copy with the corrected files and the co-author.
 */
export async function copiesToPush(
  git: Git,
  work: CommitRange,
  corrections: Corrections,
  earlier: Pushed = {},
): Promise<Copies> {
  const { files, coAuthor } = corrections;
  if (files.size === 0 && !coAuthor && Object.keys(earlier).length === 0) return new Map();
  return copyCommits(await unpublishedCommits(git, work), async (commit, parents) => {
    const pushed = earlier[commit.id];
    // The mirror lacks a copy whose push failed.
    if (pushed && (await git.commit(pushed))) return pushed;
    const tree = await correctTree(git, commit.tree, files);
    const message = await creditedMessage(git, commit, corrections);
    const isSame = tree === commit.tree && message === commit.message && parents.join() === commit.parents.join();
    return isSame ? commit.id : writeCommit(git, { ...commit, tree, message, parents });
  });
}

/** A head that was merged, and the Executor's commits whose copies were merged with it. */
export async function mergedCommits(git: Git, head: string, earlier: Pushed = {}): Promise<string[]> {
  const copies = Object.entries(earlier);
  if (copies.length === 0) return [head];
  const merged = new Set(await git.lines(['rev-list', '--ignore-missing', '-n', String(MERGED_DEPTH), head, '--']));
  return [head, ...copies.filter(([, copy]) => merged.has(copy)).map(([commit]) => commit)];
}
