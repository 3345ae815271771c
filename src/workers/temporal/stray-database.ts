/** Release 0.1.0 gave Temporal its database's whole path, which SQLite read as a URI: `C# projects/…` became a file `C`. */
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { unescape } from 'node:querystring';
import Sqlite from 'better-sqlite3';
import { messageOf, PermanentError } from '../../domain/errors.js';
import type { Log } from '../../ports/log.js';
import type { Config } from '../../process/config.js';
import { stateFiles } from '../../process/state-dir.js';
import { openStore } from '../../store/store.js';

/** A Ticket's workflow starts as soon as the Ticket is stored. */
const START_WINDOW_MS = 600_000;

interface TicketRun {
  id: number;
  startedAt: string;
  attributes: string;
}

/** Empty for anything but a Temporal database. */
function readTicketRuns(file: string): TicketRun[] {
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(file, { fileMustExist: true });
    const query = `select cast(substr(workflow_id, 8) as integer) as id, substr(start_time, 1, 19) as startedAt,
      cast(search_attributes as text) as attributes from executions_visibility
      where workflow_id glob 'worker-[1-9]*' and search_attributes is not null`;
    return database.prepare<[], TicketRun>(query).all();
  } catch {
    return [];
  } finally {
    database?.close();
  }
}

/** Several installs under one folder wrote to the same stray file, so it must hold a Ticket of this install. */
async function hasOwnTicket({ database, secrets, settings }: Config, runs: TicketRun[]): Promise<boolean> {
  if (runs.length === 0) return false;
  const store = await openStore(database, secrets, settings);
  try {
    for (const { id, startedAt, attributes } of runs) {
      const ticket = await store.tickets.find(id);
      if (!ticket || !Object.values(JSON.parse(attributes)).includes(ticket.thread)) continue;
      if (Math.abs(Date.parse(`${startedAt}Z`) - Date.parse(ticket.createdAt)) < START_WINDOW_MS) return true;
    }
    return false;
  } finally {
    await store.close();
  }
}

async function move(from: string, to: string): Promise<void> {
  const database = new Sqlite(from, { fileMustExist: true });
  try {
    // Takes in the write-ahead log, and fails if a server has the file open.
    database.pragma('journal_mode = delete');
    await database.backup(`${to}.new`);
  } finally {
    database.close();
  }
  await rename(`${to}.new`, to);
  await rm(from);
}

/** Moves this install's Temporal database into the state directory, if it went astray. Any other file stays as it is. */
export async function adoptStrayDatabase(config: Config, log: Log): Promise<void> {
  const { temporal: home } = stateFiles(config.stateDir);
  const stray = unescape(home.replace(/[?#].*/s, ''));
  if (existsSync(home) || !existsSync(stray)) return;
  const neighbours = stateFiles(dirname(stray));
  const isAnotherInstalls = stray === neighbours.temporal && existsSync(neighbours.database);
  if (isAnotherInstalls || !(await hasOwnTicket(config, readTicketRuns(stray)))) return;
  await move(stray, home).catch((error: unknown) => {
    throw new PermanentError(
      `Temporal's database is at ${stray}, and could not be moved to ${home}: ${messageOf(error)}. Stop the server that uses it, or move it yourself.`,
    );
  });
  log.info({ from: stray, to: home }, 'Moved Temporal’s database into the state directory.');
}
