import { sql, type Kysely } from 'kysely';
import type { Secrets } from '../domain/text/secrets.js';
import { now, Queries } from './database.js';
import type { KeyValueContents, Tables } from './tables.js';

type Table = keyof KeyValueContents;
type Key<Name extends Table> = keyof KeyValueContents[Name] & string;

export interface KeyValueRow<Value> {
  key: string;
  value: Value;
  updatedAt: string;
}

/** The queries of one table of JSON values under text keys. `KeyValueContents` gives each table its types. */
export class KeyValueQueries<Name extends Table> extends Queries {
  readonly #table: Table;

  constructor(db: Kysely<Tables>, secrets: Secrets, table: Name) {
    super(db, secrets);
    this.#table = table;
  }

  async get<K extends Key<Name>>(key: K): Promise<KeyValueContents[Name][K] | undefined> {
    const row = await this.db.selectFrom(this.#table).select('value').where('key', '=', key).executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  /** The rows whose key begins with `prefix`, in the order of their keys. */
  async list(prefix = ''): Promise<KeyValueRow<KeyValueContents[Name][Key<Name>]>[]> {
    const query = this.db.selectFrom(this.#table).selectAll().orderBy('key');
    const rows = await query.where(sql`substr(key, 1, ${sql.lit(prefix.length)})`, '=', prefix).execute();
    return rows.map(({ key, value, updated_at }) => ({ key, value: JSON.parse(value), updatedAt: updated_at }));
  }

  async set<K extends Key<Name>>(key: K, value: KeyValueContents[Name][K]): Promise<void> {
    const row = { key, value: this.json(value), updated_at: now() };
    const insert = this.db.insertInto(this.#table).values(row);
    await insert.onConflict((c) => c.column('key').doUpdateSet(row)).execute();
  }

  /** Like `set`, but a value that the key already has stays. */
  async add<K extends Key<Name>>(key: K, value: KeyValueContents[Name][K]): Promise<void> {
    const insert = this.db.insertInto(this.#table).values({ key, value: this.json(value), updated_at: now() });
    await insert.onConflict((c) => c.doNothing()).execute();
  }

  /** Returns whether the key was there. */
  async delete(key: Key<Name>): Promise<boolean> {
    return !!(await this.db.deleteFrom(this.#table).where('key', '=', key).returning('key').executeTakeFirst());
  }
}
