import Sqlite from 'better-sqlite3';
import { stateFiles } from '../../process/state-dir.js';

/**
 * Copies both databases as of one instant. That is the state a crash would leave, from which the agent recovers.
 * Writes to the agent's database are blocked only while the two read transactions begin. Returns the Tickets.
 */
export async function copyDatabases(stateDir: string, to: string): Promise<{ id: number; name: string }[]> {
  const [from, copy] = [stateFiles(stateDir), stateFiles(to)];
  const open = (file: string) => new Sqlite(file, { fileMustExist: true, timeout: 30_000 });
  const [writers, temporal, content] = [open(from.database), open(from.temporal), open(from.database)];
  try {
    writers.exec('begin immediate');
    for (const database of [temporal, content]) database.exec('begin; select count(*) from sqlite_master');
    writers.exec('rollback');
    await temporal.backup(copy.temporal);
    await content.backup(copy.database);
    // Working Tickets come first, since each is paused until its directory has been copied.
    const tickets = "select id, name from tickets order by stage <> 'working', stage = 'ended', id";
    return content.prepare<[], { id: number; name: string }>(tickets).all();
  } finally {
    for (const database of [writers, temporal, content]) database.close();
  }
}

export function passIntegrityCheck(stateDir: string): boolean {
  const { database, temporal } = stateFiles(stateDir);
  return [database, temporal].every((file) => {
    const opened = new Sqlite(file, { fileMustExist: true });
    try {
      return opened.pragma('quick_check', { simple: true }) === 'ok';
    } finally {
      opened.close();
    }
  });
}
