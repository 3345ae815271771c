import { PermanentError } from '../../domain/errors.js';
import { isProtectedPath, withLocalActions } from '../../domain/git/protected-paths.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { Git } from '../git/git.js';
import { readContents, listObjects } from '../git/objects.js';

/** Forges commonly refuse a larger file. */
export const LARGEST_OBJECT = 100 * 1024 * 1024;
const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\noid sha256:/;

/** The commits that a push is about. `tip` is where the remote has the branch, if it has. */
export interface CommitRange {
  head: string;
  base: string;
  tip: string | undefined;
}

/** What `head` adds to the remote, as arguments for `git rev-list`. */
export function addedRevisions({ head, base, tip }: CommitRange): string[] {
  return [head, `^${base}`, ...(tip ? [`^${tip}`] : [])];
}

/** The lines that may name a local action, in the YAML files of these commits. */
async function findLocalUses(git: Git, commits: string[]): Promise<{ path: string; line: string }[]> {
  const search = ['grep', '-z', '-I', '-E', `uses["']?: *["']?\\./`, ...commits, '--', '*.yml', '*.yaml'];
  const { stdout } = await git.attempt(search);
  return [...stdout.matchAll(/^\w+:([^\0]+)\0(.*)/gm)].map(([, path = '', line = '']) => ({ path, line }));
}

/** Refuses a change under a protected path, unless it was on the branch already or came with the base. */
export async function assertNoProtectedChange(
  git: Git,
  range: CommitRange & { formerBases: string[] },
  paths: string[],
): Promise<void> {
  const { head, base, tip, formerBases } = range;
  const fork = await git.find(['merge-base', head, base]);
  if (!fork) throw new PermanentError('Your commits share no history with the base. Make them on top of it.');
  const entries = withLocalActions(paths, await findLocalUses(git, [base, head]));
  const changed = async (from: string, to: string): Promise<string[]> =>
    (await git.lines(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to])).filter((path) =>
      isProtectedPath(path, entries),
    );
  let own = await changed(tip ?? fork, head);
  if (tip && own.length > 0) {
    const inBase: string[] = [];
    for (const each of [base, ...formerBases])
      inBase.push(...(await changed((await git.find(['merge-base', tip, each])) ?? fork, fork)));
    const unlikeBase = await changed(fork, head);
    own = own.filter((path) => !inBase.includes(path) || unlikeBase.includes(path));
  }
  if (own.length === 0) return;
  throw new PermanentError(
    `Nothing was pushed: you changed ${oneLine(own.join(', '), 500)}, which protectedPaths forbids. Take that change out, publish the rest, and say in your report what a person should change there.`,
  );
}

/** Reads every new commit, folder and file, since a secret that a later commit removes is published all the same. */
export async function assertPublishable(git: Git, range: CommitRange, signal: AbortSignal): Promise<void> {
  const objects = (await listObjects(git, addedRevisions(range), signal)).map(({ id, type, size, path }) => {
    const place = type === 'commit' ? `the message of commit ${id.slice(0, 12)}` : path || 'the top folder';
    return { id, size, place: oneLine(git.host.secrets.mask(place), 300) };
  });
  const refusal = (what: string): PermanentError =>
    new PermanentError(
      `Nothing was pushed: ${what}. Rewrite your unpublished commits so that none of them has it (a later commit that removes it is not enough), then publish again.`,
    );
  const huge = objects.find(({ size }) => size > LARGEST_OBJECT);
  if (huge) throw refusal(`${huge.place} is larger than 100 MiB`);

  for await (const [{ place }, content] of readContents(git, objects, signal)) {
    if (git.host.secrets.forms.some((form) => content.includes(form))) throw refusal(`${place} holds a secret`);
    if (content.length < 1024 && LFS_POINTER.test(content.toString())) {
      throw refusal(`${place} is a new Git LFS file, and the agent cannot upload those`);
    }
  }
}
