import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import {
  CompiledQuery,
  Kysely,
  PostgresDialect,
  SqliteAdapter,
  SqliteDialect,
  type Dialect,
  type DialectAdapter,
  type Driver,
  type InsertObject,
  type SqliteDatabase,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Secrets } from '../domain/text/secrets.js';
import { inSlice } from '../domain/text/time-slices.js';
import { migrate } from './migrate.js';
import type { Tables } from './tables.js';
import { withoutNul } from './without-nul.js';

/** A SQLite file, or a PostgreSQL server. */
export type DatabasePlace = ({ file: string } | { url: string }) & {
  /** The agent is running on it, in another process. */
  inUse?: boolean;
};

/** SQLite can roll back a schema change, though Kysely assumes not. So a crash leaves no half-made migration. */
class TransactionalSqlite extends SqliteDialect {
  constructor(private readonly database: Sqlite.Database) {
    super({ database: reusingStatements(database) });
  }

  override createAdapter(): DialectAdapter {
    return Object.defineProperty(new SqliteAdapter(), 'supportsTransactionalDdl', { value: true });
  }

  override createDriver(): Driver {
    const driver = super.createDriver();
    // SQLite's queries are synchronous, so a loop of them would otherwise block the event loop.
    const acquire = driver.acquireConnection.bind(driver);
    driver.acquireConnection = () => inSlice(acquire);
    // A transaction that read first would fail at once, and not wait, if another process such as a backup had the lock.
    driver.beginTransaction = async (connection) => {
      await connection.executeQuery(CompiledQuery.raw('begin immediate'));
    };
    // On a full disk SQLite rolls back by itself. A second rollback would fail, and its error would hide the cause.
    driver.rollbackTransaction = async (connection) => {
      if (this.database.inTransaction) await connection.executeQuery(CompiledQuery.raw('rollback'));
    };
    return driver;
  }
}

/** Kysely prepares a statement anew for each query, which takes longer than most take to run. */
function reusingStatements(database: Sqlite.Database): SqliteDatabase {
  // Lists of different lengths make different statements, so the cache needs a limit.
  const statements = new LRUCache<string, Sqlite.Statement>({ max: 500, memoMethod: (sql) => database.prepare(sql) });
  return { close: () => database.close(), prepare: (sql) => statements.memo(sql) };
}

/** SQLite waits 5 s for other locks, but refuses this switch at once while another process makes it too. */
async function switchToWal(database: Sqlite.Database): Promise<void> {
  const deadline = Date.now() + 5000;
  for (;;) {
    try {
      return void database.pragma('journal_mode = WAL');
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY' || Date.now() >= deadline) throw error;
      await sleep(20);
    }
  }
}

async function sqlite(file: string): Promise<Dialect> {
  const database = new Sqlite(file);
  await switchToWal(database);
  // A write that has been reported to Temporal as done must survive a power cut.
  database.pragma('synchronous = FULL');
  return new TransactionalSqlite(database);
}

async function postgres(connectionString: string): Promise<Dialect> {
  const { default: pg } = await import('pg');
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  pg.types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({ connectionString, connectionTimeoutMillis: 10_000 });
  // A broken connection fails its own query. Without a listener, its error event would also end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}

export async function openDatabase(place: DatabasePlace): Promise<Kysely<Tables>> {
  const dialect = 'url' in place ? await postgres(place.url) : await sqlite(place.file);
  const db = new Kysely<Tables>({ dialect: withoutNul(dialect) });
  try {
    await migrate(db as Kysely<unknown>, 'url' in place, place.inUse);
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return db;
}

/** A group of queries. It writes JSON with `secrets.json`, which masks it. */
export abstract class Queries {
  constructor(
    protected readonly db: Kysely<Tables>,
    protected readonly secrets: Secrets,
  ) {}

  /** Inserts the rows that break no unique index, and returns whether there were any. */
  protected async insertIfNew<Table extends keyof Tables>(
    table: Table,
    ...rows: InsertObject<Tables, Table>[]
  ): Promise<boolean> {
    const insert = this.db.insertInto(table).values(rows);
    return !!(await insert.onConflict((c) => c.doNothing()).executeTakeFirst()).numInsertedOrUpdatedRows;
  }
}

/** A list for `in`, with an entry that matches nothing, because PostgreSQL refuses an empty one. */
export function nonEmpty(values: Iterable<string>): string[] {
  return ['', ...values];
}

export function now(): string {
  return new Date().toISOString();
}

/** Lists are newest first. The next page is the one `before` the last id of this. */
export interface Page {
  before?: number;
  limit: number;
}
