import { existsSync } from 'node:fs';
import { cp, lstat, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { PermanentError } from '../../domain/errors.js';
import { removeTree } from '../folders.js';
import { cloneFromMirror, keepLineEnds, remoteTip, startCommit, type CheckoutPlan } from '../git/checkout.js';
import { Git } from '../git/git.js';
import type { Mirror } from '../git/mirror.js';

/**
 * Turns what the operator's `prepare` made into a repository of its own, with the same files and commit. Its tie to
 * the operator's clone goes, and so do its hooks and configuration, which may hold a credential.
 */
export async function adoptPreparedDirectory(
  mirror: Mirror,
  checkout: CheckoutPlan,
  directory: Git,
  since: number,
  signal: AbortSignal,
): Promise<void> {
  const dotGit = join(directory.folder, '.git');
  if (!(await lstat(directory.folder)).isDirectory()) {
    throw new PermanentError(
      'The prepare command made a link or a file. Have it make a folder or a git worktree at $DSH_SUPERAGENT_DIR.',
    );
  }
  const prepared = existsSync(dotGit) ? await directory.commit('HEAD') : undefined;
  const head = prepared ?? (await startCommit(mirror, checkout));
  const staging = join(directory.folder, '.superagent-adopting');
  const clone = await cloneFromMirror(mirror, checkout, staging, signal);
  if (prepared) {
    if (!(await clone.commit(head)))
      await clone.run(['fetch', '--quiet', '--no-tags', directory.folder, 'HEAD'], { signal });
    // The index knows which files a sparse checkout leaves out, and which ones a filter such as LFS has filled in.
    await directory.run(['update-index', '--no-split-index']);
    for (const file of ['index', 'info/exclude']) {
      const path = await gitPath(directory, file);
      if (existsSync(path)) await cp(path, join(staging, '.git', file), { preserveTimestamps: true });
    }
    await detachSubmodules(directory);
    await releaseWorktree(directory, since);
  }
  await clone.run(['update-ref', `refs/heads/${checkout.branch}`, head]);
  await clone.run(['symbolic-ref', 'HEAD', `refs/heads/${checkout.branch}`]);
  await removeTree(dotGit);
  await rename(join(staging, '.git'), dotGit);
  await removeTree(staging);
  await directory.run(['reset', '--quiet'], { signal });
  await keepLineEnds(directory);
  // A folder with no repository gets the project's files around those that it has.
  if (!prepared) await directory.attempt(['checkout-index', '--all', '--quiet'], { signal });
  // The prepare command does not know of commits that the Ticket pushed from an earlier directory.
  const tip = await remoteTip(mirror, checkout);
  if (tip && !(await directory.isAncestor(tip, head))) {
    await directory.run(['checkout', '--quiet', '--merge', '-B', checkout.branch, tip], { signal });
  }
}

/**
 * If `directory` is a worktree, takes it off its clone's list, with the branch that was made for it after `since`. Either
 * would make the same command fail when it runs again.
 */
export async function releaseWorktree(directory: Git, since: number): Promise<void> {
  if (!existsSync(join(directory.folder, '.git')) || !(await lstat(directory.folder)).isDirectory()) return;
  const entry = await directory.find(['rev-parse', '--absolute-git-dir']);
  if (!entry || !existsSync(join(entry, 'gitdir'))) return;
  // A copied worktree points at the original's entry, which must stay.
  const listed = resolve(entry, (await readFile(join(entry, 'gitdir'), 'utf8')).trim());
  if (listed !== (await realpath(join(directory.folder, '.git')))) return;
  const branch = await directory.find(['symbolic-ref', '--quiet', 'HEAD']);
  if (branch && (await isNewBranch(directory, branch, since))) await directory.attempt(['update-ref', '-d', branch]);
  await removeTree(entry);
}

async function isNewBranch(directory: Git, branch: string, since: number): Promise<boolean> {
  const [reflog, ref] = [await gitPath(directory, `logs/${branch}`), await gitPath(directory, branch)];
  const trace = [reflog, ref].find(existsSync);
  // The file system's clock is a few milliseconds coarser than ours.
  if (!trace || (await stat(trace)).birthtimeMs < since - 20) return false;
  // A bare clone keeps no reflog that would show the branch's creation, so there the name must be the Ticket's.
  return branch.includes(basename(directory.folder)) || (await readFile(trace, 'utf8')).startsWith('0'.repeat(40));
}

/** A submodule's repository lies inside the one that is about to go, so only its files can stay. */
async function detachSubmodules(directory: Git): Promise<void> {
  if (!existsSync(join(directory.folder, '.gitmodules'))) return;
  const paths = await directory.lines(['submodule', '--quiet', 'foreach', '--recursive', 'pwd']);
  await Promise.all(paths.map((path) => rm(join(path, '.git'), { recursive: true, force: true })));
}

async function gitPath(git: Git, path: string): Promise<string> {
  return (await git.run(['rev-parse', '--path-format=absolute', '--git-path', path])).trimEnd();
}
