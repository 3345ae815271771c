import { execa } from 'execa';
import { PermanentError } from '../../domain/errors.js';
import type { Git } from './git.js';

export interface GitObject {
  id: string;
  type: string;
  size: number;
  /** The first place where it was found. Empty for a commit and for the top folder. */
  path: string;
}

/** The commits, folders and files that these arguments of `git rev-list` name. */
export async function listObjects(git: Git, revisions: string[], signal: AbortSignal): Promise<GitObject[]> {
  const input = await git.run(['rev-list', '--objects', ...revisions], { signal });
  const format = '--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)';
  return (await git.lines(['cat-file', format], { input })).map((line) => {
    const [id = '', type = '', size, ...path] = line.split(' ');
    return { id, type, size: Number(size), path: path.join(' ') };
  });
}

/** One object at a time, so that memory holds no more than the largest. */
export async function* readContents<T extends { id: string; size: number }>(
  git: Git,
  objects: T[],
  cancelSignal: AbortSignal,
): AsyncGenerator<[T, Buffer]> {
  const input = objects.map(({ id }) => `${id}\n`).join('');
  const options = { cwd: git.folder, env: git.environment(), extendEnv: false, buffer: false, input, cancelSignal };
  const chunks = execa('git', ['cat-file', '--batch=-'], options).iterable({ binary: true });
  let [index, buffered, parts] = [0, 0, [] as Uint8Array[]];
  for await (const chunk of chunks) {
    parts.push(chunk);
    buffered += chunk.length;
    // Each comes as "-\n", its content, and "\n".
    for (let object; (object = objects[index]) && buffered >= object.size + 3; index++) {
      const bytes = parts.length === 1 && Buffer.isBuffer(parts[0]) ? parts[0] : Buffer.concat(parts);
      yield [object, bytes.subarray(2, object.size + 2)];
      parts = [bytes.subarray(object.size + 3)];
      buffered -= object.size + 3;
    }
  }
  if (index < objects.length)
    throw new PermanentError('git could not read all of your commits. Check them with `git fsck`.');
}
