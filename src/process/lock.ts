/**
 * One process for each state directory. The lock is an exclusive transaction on an empty SQLite file: the kernel releases
 * it however the process dies, and no child inherits it. A file beside it names the holder, and counts only while it is held.
 */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, PermanentError } from '../domain/errors.js';
import { makeStateDir } from './state-dir.js';

export interface LockHolder {
  pid: number;
  /** The address of its API, once that listens. */
  url?: string;
  role?: string;
}

export interface Lock {
  describe(holder: Omit<LockHolder, 'pid'>): void;
  release(): void;
}

const isBusy = (error: unknown) => (error as { code?: string }).code === 'SQLITE_BUSY';

function open(stateDir: string, name: string): Sqlite.Database {
  try {
    makeStateDir(stateDir);
    // `findLockHolder` in another process locks the file for a moment.
    return new Sqlite(join(stateDir, `${name}.lock`), { timeout: 500 });
  } catch (error) {
    throw new PermanentError(
      `Cannot use the state directory ${stateDir}: ${messageOf(error)}. Set SUPERAGENT_STATE_DIR.`,
    );
  }
}

export function takeLock(stateDir: string, name = 'serve'): Lock {
  const database = open(stateDir, name);
  try {
    database.exec('pragma journal_mode = memory; begin exclusive');
  } catch (error) {
    database.close();
    if (!isBusy(error)) throw error;
    const pid = findLockHolder(stateDir, name)?.pid ?? 'unknown';
    throw new PermanentError(
      `superagent ${name} is already running on ${stateDir} (process ${pid}). Stop it first, or set SUPERAGENT_STATE_DIR to another directory.`,
    );
  }
  const file = join(stateDir, `${name}.json`);
  const describe: Lock['describe'] = (holder) =>
    writeFileAtomic.sync(file, JSON.stringify({ ...holder, pid: process.pid }));
  describe({});
  return {
    describe,
    release() {
      rmSync(file, { force: true });
      database.close();
    },
  };
}

/** The live process that holds the lock, if there is one. */
export function findLockHolder(stateDir: string, name = 'serve'): LockHolder | undefined {
  const file = join(stateDir, `${name}.lock`);
  if (!existsSync(file)) return undefined;
  const database = new Sqlite(file, { readonly: true, timeout: 0 });
  try {
    database.pragma('schema_version');
    return undefined;
  } catch (error) {
    if (!isBusy(error)) throw error;
    return readHolder(join(stateDir, `${name}.json`));
  } finally {
    database.close();
  }
}

function readHolder(file: string): LockHolder | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    // The holder is just taking or releasing the lock.
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
