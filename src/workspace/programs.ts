import { constants } from 'node:fs';
import { access, mkdir, mkdtemp, rm, stat, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import { PermanentError } from '../domain/errors.js';

export interface Program {
  name: string;
  /** The environment variable that may hold its path. */
  variable: string;
  condaPackage: string;
}

/**
 * The path of a program: from its variable, `PATH` or the user's cache, or else installed there with micromamba.
 * Nothing if it is not found and there is no micromamba. A wrong variable or a failed installation is a `PermanentError`.
 */
export async function findProgram(program: Program, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const named = env[program.variable]?.trim();
  if (named) {
    const path = named.includes('/') ? await firstExecutable([resolve(named)]) : await findOnPath(named, env);
    if (!path)
      throw new PermanentError(`${program.variable} is ${named}, which is not a program. Correct it or unset it.`);
    return path;
  }
  const cache = env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache');
  const folder = join(cache, 'superagent', 'programs', program.condaPackage);
  const cached = [join(folder, 'bin', program.name)];
  const found = (await findOnPath(program.name, env)) ?? (await firstExecutable(cached));
  if (found) return found;
  await install(program, folder, env);
  return firstExecutable(cached);
}

export function findOnPath(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return firstExecutable(folders.map((folder) => resolve(folder, name)));
}

async function firstExecutable(paths: string[]): Promise<string | undefined> {
  for (const path of paths) {
    try {
      await access(path, constants.X_OK);
      if ((await stat(path)).isFile()) return path;
    } catch {
      continue;
    }
  }
  return undefined;
}

/** A conda prefix cannot be moved, so each concurrent install fills its own, and the first to finish is linked. */
async function install(program: Program, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const micromamba = await findOnPath('micromamba', env);
  if (!micromamba) return;
  await mkdir(resolve(folder, '..'), { recursive: true });
  const attempt = await mkdtemp(`${folder}-`);
  const discard = (): Promise<void> => rm(attempt, { recursive: true, force: true });
  const create = ['create', '--yes', '--quiet', '--prefix', join(attempt, 'prefix'), '-c', 'conda-forge'];
  const result = await execa(micromamba, [...create, program.condaPackage], {
    // Its own package cache too: installers that share one fail on each other's locks.
    env: { ...env, CONDA_PKGS_DIRS: join(attempt, 'packages') },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  if (result.failed) {
    await discard();
    const cure = `Install ${program.name} yourself, and put it on PATH or name it in ${program.variable}.`;
    throw new PermanentError(
      `micromamba could not install ${program.condaPackage}. ${cure}\n${result.stderr.slice(-1000)}`,
    );
  }
  await rm(join(attempt, 'packages'), { recursive: true, force: true });
  await symlink(join(basename(attempt), 'prefix'), folder).catch(async (error: NodeJS.ErrnoException) => {
    await discard();
    if (error.code !== 'EEXIST') throw error;
  });
}
