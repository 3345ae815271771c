import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parse } from 'dotenv';
import { messageOf, PermanentError } from '../domain/errors.js';

export const ENV_FILE = '.env';

function findCheckoutRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findCheckoutRoot(dirname(folder));
}

/** Why a file may have come with a clone. Nothing if git knows it to be the user's own. */
function whyUntrusted(path: string): string | undefined {
  const root = findCheckoutRoot(dirname(path));
  if (!root) return undefined;
  // Run git at the root: a subfolder of a clone can pose as a bare repository whose config runs programs.
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '--', `:(icase,literal)${relative(root, path)}`];
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name)));
  const { status, stdout, stderr, error } = spawnSync('git', args, { cwd: root, env, encoding: 'utf8' });
  if (status !== 0)
    return `git cannot say whether it came with the repository (${error?.message ?? stderr.split('\n')[0]})`;
  return stdout ? 'git tracks it, and a file that came with a clone could send your keys elsewhere' : undefined;
}

/** Why a `.env` file is not read, if it is not. Both a link and the file behind it must be the user's own. */
export function whyNotRead(file = ENV_FILE): string | undefined {
  if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
  const own = join(realpathSync(dirname(resolve(file))), basename(file));
  const places = new Set([own, existsSync(file) ? realpathSync(file) : own]);
  const reason = [...places].map(whyUntrusted).find(Boolean);
  return reason && `${file} is not read: ${reason}. If it is your own, keep it outside the repository or untrack it.`;
}

function readText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new PermanentError(`${file} cannot be read: ${messageOf(error)}`);
  }
}

/** The variables of a `.env` file. None if there is no such file, or if it is not the user's own. */
export function readEnvFile(file = ENV_FILE): Record<string, string> {
  // Python's virtual environments are often folders of this name.
  if (!existsSync(file) || lstatSync(file).isDirectory() || whyNotRead(file)) return {};
  const text = readText(file);
  if (text.includes('\0'))
    throw new PermanentError(`${file} is not UTF-8 text; it may be UTF-16. Save it again as UTF-8.`);
  return parse(text);
}
