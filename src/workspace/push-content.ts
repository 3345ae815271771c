import { execa } from 'execa';
import { Refusal } from '../domain/failure.js';
import { isProtectedPath } from '../domain/protected-paths.js';
import { oneLine } from '../domain/text.js';
import type { Git } from './git.js';

/** GitHub's own limit for a file. */
const LARGEST_OBJECT = 100 * 1024 * 1024;
const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\noid sha256:/;

/** The commits that a push is about. `tip` is where the remote has the branch, if it has. */
export interface Range {
  head: string;
  base: string;
  tip: string | undefined;
}

/** What `head` adds to the remote, as arguments for `git rev-list`. */
export function added({ head, base, tip }: Range): string[] {
  return [head, `^${base}`, ...(tip ? [`^${tip}`] : [])];
}

/** Refuses a change under a protected path, unless it was on the branch already or came with the base. */
export async function assertNoProtectedChange(git: Git, { head, base, tip }: Range, entries: string[]): Promise<void> {
  const fork = await git.find(['merge-base', head, base]);
  if (!fork) throw new Refusal('Your commits share no history with the base. Make them on top of it.');
  const changed = async (from: string, to: string): Promise<string[]> =>
    (await git.lines(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to])).filter((path) =>
      isProtectedPath(path, entries),
    );
  let own = await changed(tip ?? fork, head);
  if (tip && own.length > 0) {
    const inBase = await changed((await git.find(['merge-base', tip, base])) ?? fork, fork);
    const unlikeBase = await changed(fork, head);
    own = own.filter((path) => !inBase.includes(path) || unlikeBase.includes(path));
  }
  if (own.length === 0) return;
  throw new Refusal(
    `Nothing was pushed: you changed ${oneLine(own.join(', '), 500)}, which protectedPaths forbids. Take that change out, publish the rest, and say in your report what a person should change there.`,
  );
}

/** Reads every new commit, folder and file, since a secret that a later commit removes is published all the same. */
export async function assertPublishable(git: Git, range: Range, signal: AbortSignal): Promise<void> {
  const input = await git.run(['rev-list', '--objects', ...added(range)], { signal });
  const listing = await git.lines(['cat-file', '--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)'], {
    input,
  });
  const objects = listing.map((line) => {
    const [id = '', type, size, ...path] = line.split(' ');
    const place = type === 'commit' ? `the message of commit ${id.slice(0, 12)}` : path.join(' ') || 'the top folder';
    return { id, size: Number(size), place: oneLine(git.host.secrets.mask(place), 300) };
  });
  const refusal = (what: string): Refusal =>
    new Refusal(
      `Nothing was pushed: ${what}. Rewrite your unpublished commits so that none of them has it (a later commit that removes it is not enough), then publish again.`,
    );
  const huge = objects.find(({ size }) => size > LARGEST_OBJECT);
  if (huge) throw refusal(`${huge.place} is larger than 100 MiB`);

  for await (const [{ place }, content] of contentsOf(git, objects, signal)) {
    if (git.host.secrets.forms.some((form) => content.includes(form))) throw refusal(`${place} holds a secret`);
    if (content.length < 1024 && LFS_POINTER.test(content.toString())) {
      throw refusal(`${place} is a new Git LFS file, and the agent cannot upload those`);
    }
  }
}

/** One object at a time, so that memory holds no more than the largest. */
async function* contentsOf<T extends { id: string; size: number }>(
  git: Git,
  objects: T[],
  cancelSignal: AbortSignal,
): AsyncGenerator<[T, Buffer]> {
  const input = objects.map(({ id }) => `${id}\n`).join('');
  const options = { cwd: git.folder, env: git.environment(), extendEnv: false, buffer: false, input, cancelSignal };
  const chunks = execa('git', ['cat-file', '--batch=-'], options).iterable({ binary: true });
  let [index, held, parts] = [0, 0, [] as Uint8Array[]];
  for await (const chunk of chunks) {
    parts.push(chunk);
    held += chunk.length;
    // Each comes as "-\n", its content, and "\n".
    for (let object; (object = objects[index]) && held >= object.size + 3; index++) {
      const bytes = parts.length === 1 && Buffer.isBuffer(parts[0]) ? parts[0] : Buffer.concat(parts);
      yield [object, bytes.subarray(2, object.size + 2)];
      parts = [bytes.subarray(object.size + 3)];
      held -= object.size + 3;
    }
  }
  if (index < objects.length) throw new Refusal('git could not read all of your commits. Check them with `git fsck`.');
}
