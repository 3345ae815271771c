import { sql } from 'kysely';
import { now, Queries } from './database.js';

/** Small values that every host must see: cursors, the pause switch, health. The key's prefix says which. */
export class MarkQueries extends Queries {
  async get<Value>(key: string): Promise<Value | undefined> {
    const row = await this.db.selectFrom('marks').select('value').where('key', '=', key).executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  async set(key: string, value: unknown): Promise<void> {
    const row = { key, value: this.json(value), updated_at: now() };
    await this.db
      .insertInto('marks')
      .values(row)
      .onConflict((c) => c.column('key').doUpdateSet(row))
      .execute();
  }

  async delete(key: string): Promise<void> {
    await this.db.deleteFrom('marks').where('key', '=', key).execute();
  }

  /** Deletes a mark, and says whether it was there. */
  async take(key: string): Promise<boolean> {
    return !!(await this.db.deleteFrom('marks').where('key', '=', key).returning('key').executeTakeFirst());
  }

  /** Those whose key begins with `prefix`, each named by the rest of its key. */
  async under<Value>(prefix: string): Promise<{ name: string; value: Value; updatedAt: string }[]> {
    const query = this.db
      .selectFrom('marks')
      .selectAll()
      .where(sql`substr(key, 1, ${sql.lit(prefix.length)})`, '=', prefix);
    const rows = await query.orderBy('key').execute();
    return rows.map((row) => ({
      name: row.key.slice(prefix.length),
      value: JSON.parse(row.value),
      updatedAt: row.updated_at,
    }));
  }
}
