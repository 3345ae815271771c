import type { Kysely } from 'kysely';
import type { BlockName, Blocks, Seeds, Settings } from '../domain/settings/blocks.js';
import type { Seeded } from '../domain/settings/seeded.js';
import type { Secrets } from '../domain/text/secrets.js';
import { compileOnce } from './compile-once.js';
import { Queries } from './database.js';
import type { Tables } from './tables.js';

/** The blocks that this program has, and what its variables say of them. */
export interface SettingsDefinition {
  blocks: Blocks;
  seeded: Seeded[];
  seeds: Seeds;
}

interface Known {
  json: string | undefined;
  value: object;
}

export class SettingsQueries extends Queries {
  readonly #known = new Map<BlockName, Known>();
  readonly #read = compileOnce(this.db, (name: string) =>
    this.db.selectFrom('settings').selectAll().where('name', '=', name),
  );

  constructor(
    db: Kysely<Tables>,
    secrets: Secrets,
    readonly definition: SettingsDefinition,
  ) {
    super(db, secrets);
  }

  /**
   * A block with its defaults filled in. One that was never saved has revision 0, and the environment's values.
   * A step asks for several, so each is parsed once for all callers, who must not change it.
   */
  async block<Name extends BlockName>(name: Name): Promise<{ value: Settings[Name]; revision: number }> {
    const known = this.#known.get(name);
    const [row] = await this.#read(name);
    const value = known && known.json === row?.value ? known.value : this.#parse(name, row?.value);
    this.#known.set(name, { json: row?.value, value });
    return { value: value as Settings[Name], revision: row?.revision ?? 0 };
  }

  #parse(name: BlockName, json: string | undefined): object {
    const { blocks, seeds } = this.definition;
    const seed: object = seeds[name] ?? {};
    const value = blocks[name]!.parse(json ? JSON.parse(json) : seed);
    // A model has no default of its own, so a save that leaves it out keeps the environment's.
    if ('model' in value && 'model' in seed && typeof seed.model === 'string') value.model ||= seed.model;
    return value;
  }

  /** What `get` would give after a save of `value`. */
  preview(name: BlockName, value: unknown): object {
    return this.#parse(name, JSON.stringify(value));
  }

  async get<Name extends BlockName>(name: Name): Promise<Settings[Name]> {
    return (await this.block(name)).value;
  }

  /** Adds an entry to `allowedHosts`. The other fields stay as they are stored, so those left out keep their defaults. */
  async allowHost(entry: string): Promise<void> {
    for (;;) {
      const [row] = await this.#read('executor');
      const stored = JSON.parse(row?.value ?? '{}') as Partial<Settings['executor']>;
      const { allowedHosts = [] } = stored;
      if (allowedHosts.includes(entry)) return;
      const value = { ...stored, allowedHosts: [...allowedHosts, entry] } as Settings['executor'];
      if (await this.save('executor', value, row?.revision ?? 0)) return;
    }
  }

  /** Saves on top of `revision` and gives the new one, or nothing if `revision` is stale. */
  async save<Name extends BlockName>(name: Name, value: Settings[Name], revision: number): Promise<number | undefined> {
    const row = { name, value: this.secrets.json(value), revision: revision + 1 };
    if (revision === 0) return (await this.insertIfNew('settings', row)) ? row.revision : undefined;
    const update = this.db.updateTable('settings').set(row).where('name', '=', name).where('revision', '=', revision);
    return (await update.returning('revision').executeTakeFirst())?.revision;
  }
}
