import { existsSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, PermanentError } from '../../domain/errors.js';
import type { Config } from '../../process/config.js';
import { takeLock } from '../../process/lock.js';
import { stateFiles } from '../../process/state-dir.js';
import { BACKUP_LOCK, holdTickets } from '../../workers/backup-hold.js';
import { copyMirrors, copyTicket } from '../../workspace/environment/backup-copy.js';
import { TreeCopy } from '../../workspace/environment/tree-copy.js';
import { removeTree } from '../../workspace/folders.js';
import { writeArchive } from './archive.js';
import { copyDatabases } from './databases.js';

export function requireEmbedded({ database, temporal }: Config): void {
  if ('file' in database && temporal.embedded) return;
  throw new PermanentError(
    'backup and restore are for the embedded state, and DATABASE_URL or TEMPORAL_ADDRESS is set. Use PostgreSQL’s own backups: see docs/operations.md.',
  );
}

function requireValidTarget(file: string, stateDir: string): void {
  if (!existsSync(dirname(file))) throw new PermanentError(`There is no folder ${dirname(file)}. Make it first.`);
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false)
    throw new PermanentError(`${file} is not a file. Name the file to write, such as superagent.tar.gz.`);
  if (file.startsWith(`${stateDir}/`))
    throw new PermanentError(`${file} lies in the state directory, and would be lost with it. Name a file elsewhere.`);
}

/** Each Ticket is paused until its directory is copied, so the copy matches the databases but for running commands. */
async function copyState(config: Config, copy: TreeCopy): Promise<void> {
  const { stateDir } = config;
  try {
    holdTickets(stateDir, 'all');
    const all = await copyDatabases(stateDir, copy.root);
    const tickets = all.filter(({ id }) => existsSync(join(stateDir, 'tickets', String(id))));
    for (const [index, ticket] of tickets.entries()) {
      const waiting = tickets.slice(index).map(({ id }) => id);
      holdTickets(stateDir, waiting);
      await copyTicket(config, ticket, copy);
    }
  } finally {
    holdTickets(stateDir, []);
  }
  await copyMirrors(config, copy);
}

/** Writes all of the embedded state to a file, whether or not the agent runs. Returns the files that it could not read. */
export async function backUp(config: Config, name: string): Promise<string[]> {
  const { stateDir } = config;
  const file = resolve(name);
  requireEmbedded(config);
  const { database, temporal } = stateFiles(stateDir);
  if (![database, temporal].every(existsSync))
    throw new PermanentError(`${stateDir} holds no state to back up. Check SUPERAGENT_STATE_DIR.`);
  requireValidTarget(file, stateDir);
  const lock = takeLock(stateDir, BACKUP_LOCK);
  // The copy is made in the state directory, where no sandbox sees it and the file system can use reflinks.
  const copy = new TreeCopy(join(stateDir, 'backup.copy'));
  try {
    await removeTree(copy.root);
    await mkdir(copy.root, { mode: 0o700 });
    const takenAt = new Date().toISOString();
    await copyState(config, copy);
    await writeArchive(copy.root, { format: 1, takenAt, links: [...copy.links] }, file);
    return copy.missed.filter((path) => !path.includes('.git/objects/'));
  } catch (error) {
    throw new PermanentError(`No backup was written: ${messageOf(error)}. Check the space and the permissions there.`);
  } finally {
    await removeTree(copy.root);
    lock.release();
  }
}
