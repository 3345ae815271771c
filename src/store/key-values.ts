import { sql, type Kysely, type RawBuilder } from 'kysely';
import type { Secrets } from '../domain/text/secrets.js';
import { compileOnce } from './compile-once.js';
import { now } from './database.js';

export type AnyKeyValueTable = Record<string, { key: string; value: string; updated_at: string }>;

export function startsWith(column: string, prefix: string): RawBuilder<boolean> {
  return sql<boolean>`substr(${sql.ref(column)}, 1, ${sql.lit(prefix.length)}) = ${prefix}`;
}

/** The queries of one table of JSON values under text keys. `Contents` maps its keys to the types of their values. */
export class KeyValueQueries<Contents> {
  readonly #get: (key: string) => Promise<{ value: string }[]>;

  constructor(
    private readonly db: Kysely<AnyKeyValueTable>,
    private readonly secrets: Secrets,
    private readonly table: string,
  ) {
    this.#get = compileOnce(db, (key: string) => db.selectFrom(table).select('value').where('key', '=', key));
  }

  async get<Key extends keyof Contents & string>(key: Key): Promise<Contents[Key] | undefined> {
    const [row] = await this.#get(key);
    return row && JSON.parse(row.value);
  }

  /** The rows whose key begins with `prefix`, in the order of their keys. */
  async list(prefix = ''): Promise<{ key: string; value: Contents[keyof Contents]; updatedAt: string }[]> {
    const query = this.db.selectFrom(this.table).selectAll().orderBy('key');
    const rows = await query.where(startsWith('key', prefix)).execute();
    return rows.map(({ key, value, updated_at }) => ({ key, value: JSON.parse(value), updatedAt: updated_at }));
  }

  async set<Key extends keyof Contents & string>(key: Key, value: Contents[Key]): Promise<void> {
    const row = { key, value: this.secrets.json(value), updated_at: now() };
    const insert = this.db.insertInto(this.table).values(row);
    await insert.onConflict((c) => c.column('key').doUpdateSet(row)).execute();
  }

  /** Like `set`, but a value that the key already has stays. */
  async add<Key extends keyof Contents & string>(key: Key, value: Contents[Key]): Promise<void> {
    const insert = this.db.insertInto(this.table).values({ key, value: this.secrets.json(value), updated_at: now() });
    await insert.onConflict((c) => c.doNothing()).execute();
  }

  /** Returns whether the key was there. */
  async delete(key: keyof Contents & string): Promise<boolean> {
    return !!(await this.db.deleteFrom(this.table).where('key', '=', key).returning('key').executeTakeFirst());
  }

  async deleteWithPrefix(prefix: string): Promise<void> {
    await this.db.deleteFrom(this.table).where(startsWith('key', prefix)).execute();
  }

  async keysOlderThan(time: string): Promise<string[]> {
    const rows = await this.db.selectFrom(this.table).select('key').where('updated_at', '<', time).execute();
    return rows.map(({ key }) => key);
  }

  async deleteOlderThan(time: string): Promise<void> {
    await this.db.deleteFrom(this.table).where('updated_at', '<', time).execute();
  }
}

/** A table whose keys are a Ticket's id, alone or before a colon. Its rows go when that Ticket's data is deleted. */
export class TicketKeyValues<Value> extends KeyValueQueries<Record<string, Value>> {
  async deleteTicket(ticket: number): Promise<void> {
    await this.delete(String(ticket));
    await this.deleteWithPrefix(`${ticket}:`);
  }
}
