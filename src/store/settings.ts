import type { Kysely } from 'kysely';
import type { Secrets } from '../domain/secrets.js';
import { BLOCKS, type BlockName, type Seeds, type Settings } from '../domain/settings/blocks.js';
import { Queries } from './database.js';
import type { Tables } from './tables.js';

export class SettingsQueries extends Queries {
  constructor(
    db: Kysely<Tables>,
    secrets: Secrets,
    private readonly seeds: Seeds,
  ) {
    super(db, secrets);
  }

  /** A block with its defaults filled in. One that was never saved has revision 0, and the environment's values. */
  async block<Name extends BlockName>(name: Name): Promise<{ value: Settings[Name]; revision: number }> {
    const row = await this.db.selectFrom('settings').selectAll().where('name', '=', name).executeTakeFirst();
    const seed: object = this.seeds[name] ?? {};
    const value = BLOCKS[name].parse(row ? JSON.parse(row.value) : seed) as Settings[Name];
    // A model has no default of its own, so a save that leaves it out keeps the environment's.
    if ('model' in value && 'model' in seed && typeof seed.model === 'string') value.model ||= seed.model;
    return { value, revision: row?.revision ?? 0 };
  }

  async get<Name extends BlockName>(name: Name): Promise<Settings[Name]> {
    return (await this.block(name)).value;
  }

  /** Saves on top of `revision` and gives the new one, or nothing if `revision` is stale. */
  async save<Name extends BlockName>(name: Name, value: Settings[Name], revision: number): Promise<number | undefined> {
    const row = { name, value: this.json(value), revision: revision + 1 };
    const query =
      revision === 0
        ? this.db
            .insertInto('settings')
            .values(row)
            .onConflict((c) => c.doNothing())
            .returning('revision')
        : this.db
            .updateTable('settings')
            .set(row)
            .where('name', '=', name)
            .where('revision', '=', revision)
            .returning('revision');
    return (await query.executeTakeFirst())?.revision;
  }
}
