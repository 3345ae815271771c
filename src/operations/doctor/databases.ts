import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { messageOf, PermanentError } from '../../domain/errors.js';
import { requireKnownTickets, requireMatchingTemporal } from '../../monitor/recovery/databases-match.js';
import type { Config } from '../../process/config.js';
import { stateFiles } from '../../process/state-dir.js';
import type { Store } from '../../store/store.js';
import { connectClient } from '../../workers/temporal/client.js';

/** Runs `read` on a SQLite file that passes its own check. Returns nothing if there is no such file. */
function readIfIntact<Result>(
  file: string,
  cure: string,
  read: (database: Sqlite.Database) => Result,
): Result | undefined {
  if (!existsSync(file)) return undefined;
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(file, { readonly: true });
    const verdict = database.pragma('quick_check(1)', { simple: true });
    if (verdict !== 'ok') throw new Error(String(verdict));
    return read(database);
  } catch (error) {
    throw new PermanentError(`${file} is damaged (${messageOf(error)}). ${cure}`);
  } finally {
    database?.close();
  }
}

export function lostTemporalCure(stateDir: string): string {
  return `Stop the agent and delete ${stateFiles(stateDir).temporal}*. Tickets then go on from their saved state, and only their history in Temporal’s UI is lost.`;
}

/** For `doctor`: both databases are whole, and belong together. */
export async function checkDatabases({ store }: { store: Store }, config: Config): Promise<string> {
  const { database, temporal, stateDir } = config;
  if ('file' in database) readIfIntact(database.file, 'Restore a backup.', () => {});
  if (temporal.embedded) {
    const workflows = (opened: Sqlite.Database) =>
      opened.prepare<[], string>('select workflow_id from current_executions').pluck().all();
    const ids = readIfIntact(stateFiles(stateDir).temporal, lostTemporalCure(stateDir), workflows);
    await requireKnownTickets(ids ?? [], store, config);
  } else {
    const connected = await connectClient(temporal, 0);
    await requireMatchingTemporal(connected.client, store, config).finally(() => connected.close());
  }
  return `The database has ${await store.tickets.lastId()} Tickets, and Temporal knows of no other.`;
}
