import { Instructions } from '../domain/executor/instructions.js';
import { now, Queries, type Page } from './database.js';

export interface InstructionsVersion {
  revision: number;
  config: Instructions;
  /** Null for revision 0, the defaults. */
  createdAt: string | null;
}

const DEFAULTS: InstructionsVersion = { revision: 0, config: Instructions.parse({}), createdAt: null };

export class InstructionQueries extends Queries {
  async latest(): Promise<InstructionsVersion> {
    return (await this.versions({ limit: 1 }))[0] ?? DEFAULTS;
  }

  async versions({ before = 2 ** 31 - 1, limit }: Page): Promise<InstructionsVersion[]> {
    const query = this.db.selectFrom('instructions').selectAll().where('revision', '<', before);
    const rows = await query.orderBy('revision', 'desc').limit(limit).execute();
    const saved = rows.map((row) => ({
      revision: row.revision,
      config: JSON.parse(row.config),
      createdAt: row.created_at,
    }));
    return (before > 0 ? [...saved, DEFAULTS] : saved).slice(0, limit);
  }

  /** Saves on top of `base` and gives the new revision, or nothing if `base` is stale. */
  async save(config: Instructions, base: number): Promise<number | undefined> {
    if ((await this.latest()).revision !== base) return undefined;
    const row = { revision: base + 1, config: this.secrets.json(config), created_at: now() };
    return (await this.insertIfNew('instructions', row)) ? row.revision : undefined;
  }
}
