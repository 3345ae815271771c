import { existsSync } from 'node:fs';
import { mkdir, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { RESTORED, type Restore } from '../../agent/eval/restored.js';
import { messageOf, PermanentError } from '../../domain/errors.js';
import { ticketPostKey } from '../../domain/ticket/outbox.js';
import { openStore } from '../../store/store.js';
import { removeTree } from '../../workspace/environment/ticket-folder.js';
import type { Config } from '../../process/config.js';
import { findLockHolder, takeLock } from '../../process/lock.js';
import { stateFiles } from '../../process/state-dir.js';
import { unpack, verify } from './archive.js';
import { requireEmbedded } from './backup.js';
import { areSound } from './databases.js';

const STAGING = 'restore.copy';
/** What a new volume, a look at it, or a restore that was killed leaves. */
const NO_STATE = /^(lost\+found|\.DS_Store|stopped|restore\.copy|(serve|watchdog)\.(lock|json|log))$/;

async function requireEmpty(stateDir: string): Promise<void> {
  const holder = findLockHolder(stateDir);
  if (holder)
    throw new PermanentError(`${stateDir} is in use by process ${holder.pid}. Restore into an empty directory.`);
  const found = existsSync(stateDir) && (await readdir(stateDir)).find((name) => !NO_STATE.test(name));
  if (found)
    throw new PermanentError(
      `${stateDir} is not empty: it has ${found}. Move it away, or set SUPERAGENT_STATE_DIR to another.`,
    );
}

/**
 * The agent that was backed up may have finished the turns that were running. With the key of such a turn's last post
 * claimed, the restored one looks for that post before it sends it. The mark has it look for answers to later requests.
 * Opening the store also refuses a newer one.
 */
async function markAsRestored({ secrets, settings }: Config, staging: string, takenAt: string): Promise<void> {
  const store = await openStore({ file: stateFiles(staging).database }, secrets, settings);
  try {
    await store.marks.set(RESTORED, { takenAt, restoredAt: new Date().toISOString() } satisfies Restore);
    for (const id of await store.checkpoints.active()) {
      const { state } = await store.tickets.get(id);
      const next = ['queued', 'working'].includes(state.stage) ? [state.posts, state.posts + 1] : [];
      for (const key of [...state.outbox.map(({ key }) => key), ...next.map((number) => ticketPostKey(id, number))])
        await store.effects.claim(key, id, new Date(takenAt), takenAt);
    }
  } finally {
    await store.close();
  }
}

/** Fills an empty state directory from a backup, or changes nothing. Gives the time at which the backup was taken. */
export async function restoreBackup(config: Config, file: string): Promise<string> {
  const { stateDir } = config;
  requireEmbedded(config);
  if (!existsSync(file)) throw new PermanentError(`There is no file ${file}.`);
  await requireEmpty(stateDir);
  const refuse = (error: unknown): never => {
    if (error instanceof PermanentError) throw error;
    const isOurs = ['ENOSPC', 'EDQUOT', 'EACCES', 'EROFS'].includes((error as NodeJS.ErrnoException).code ?? '');
    const what = isOurs ? 'could not be unpacked' : 'is damaged, or is not a backup';
    throw new PermanentError(`${file} ${what} (${messageOf(error)}). Nothing was changed.`);
  };
  await verify(file).catch(refuse);

  const made = await mkdir(stateDir, { recursive: true, mode: 0o700 }).catch(refuse);
  const before = await readdir(stateDir);
  const lock = takeLock(stateDir);
  const staging = join(stateDir, STAGING);
  try {
    await removeTree(staging);
    await mkdir(staging, { mode: 0o700 });
    const { takenAt } = await unpack(file, staging);
    if (!areSound(staging)) throw new Error('a database fails its check');
    await markAsRestored(config, staging, takenAt);
    for (const name of await readdir(staging)) await rename(join(staging, name), join(stateDir, name));
    return takenAt;
  } catch (error) {
    const added = (await readdir(stateDir)).filter((name) => !before.includes(name));
    for (const path of made ? [made] : added.map((name) => join(stateDir, name))) await removeTree(path);
    return refuse(error);
  } finally {
    await removeTree(staging);
    lock.release();
  }
}
