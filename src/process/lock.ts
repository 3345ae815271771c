/**
 * The lock is SQLite's on an empty database, and so the kernel's: any death releases it, no child inherits it, and
 * a process id that was left behind is never believed.
 */
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf, PermanentError } from '../domain/errors.js';
import { makeStateDir } from './state-dir.js';

export interface Holder {
  pid: number;
  /** Where it answers over HTTP, once it does. */
  url?: string;
  role?: string;
}

export interface Lock {
  describe(holder: Omit<Holder, 'pid'>): void;
  release(): void;
}

const isBusy = (error: unknown) => (error as { code?: string }).code === 'SQLITE_BUSY';

function open(stateDir: string, name: string): Sqlite.Database {
  try {
    makeStateDir(stateDir);
    // Long enough to outwait somebody who is only looking.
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
    const pid = lockHolder(stateDir, name)?.pid ?? 'unknown';
    throw new PermanentError(
      `superagent ${name} is already running on ${stateDir} (process ${pid}). Stop it first, or set SUPERAGENT_STATE_DIR to another directory.`,
    );
  }
  const file = join(stateDir, `${name}.json`);
  const describe: Lock['describe'] = (holder) => {
    writeFileSync(`${file}.new`, JSON.stringify({ ...holder, pid: process.pid }));
    renameSync(`${file}.new`, file);
  };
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
export function lockHolder(stateDir: string, name = 'serve'): Holder | undefined {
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

function readHolder(file: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    // It is taking the lock or letting it go this instant.
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
