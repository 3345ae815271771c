import type { Policy } from '../domain/settings/policy.js';
import { nonEmpty, now, Queries } from './database.js';

export class PolicyQueries extends Queries {
  /** The latest version, or the one named. */
  async get(version?: number): Promise<Policy | undefined> {
    let query = this.db.selectFrom('policies').selectAll().orderBy('version', 'desc').limit(1);
    if (version !== undefined) query = query.where('version', '=', version);
    const row = await query.executeTakeFirst();
    return row && { ...JSON.parse(row.value), version: row.version };
  }

  /** Returns the latest Policy version if it has these terms, and otherwise stores a new one. */
  async record(terms: Omit<Policy, 'version'>): Promise<Policy> {
    const { version = 0, ...latest } = (await this.get()) ?? {};
    if (this.secrets.json(latest) === this.secrets.json(terms)) return { ...terms, version };
    await this.insertIfNew('policies', { version: version + 1, value: this.secrets.json(terms), created_at: now() });
    await this.#unpinAllBut(terms.sources);
    // Another host may have taken that number for other terms.
    return this.record(terms);
  }

  /** The account id that each login on a Source's lists had when first seen. A login's later owner gains nothing. */
  async pins(source: string): Promise<Map<string, string>> {
    const rows = await this.db.selectFrom('pins').selectAll().where('source', '=', source).execute();
    return new Map(rows.map(({ entry, account }) => [entry, account]));
  }

  async pin(source: string, entry: string, account: string): Promise<void> {
    await this.insertIfNew('pins', { source, entry, account });
  }

  /** A login that leaves the lists loses its pin, so adding it again gives it to its current owner. */
  async #unpinAllBut(sources: Policy['sources']): Promise<void> {
    for (const [source, lists] of Object.entries(sources)) {
      const entries = lists ? [...lists.allowed, ...lists.bots, ...lists.reviewers] : [];
      const kept = nonEmpty(entries.map(({ id }) => id.toLowerCase()));
      await this.db.deleteFrom('pins').where('source', '=', source).where('entry', 'not in', kept).execute();
    }
  }
}
