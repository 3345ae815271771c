import { isForgotten } from '../domain/retention.js';
import { flatMapInSlices } from '../domain/time-slices.js';
import type { Trigger } from '../domain/trigger.js';
import { now, Queries } from './database.js';
import { MarkQueries } from './marks.js';

/** Rows to a statement, well under either database's limit on parameters, and quick to write at any length. */
const BATCH = 100;

/** The mark that says when the latest Trigger that retention removed had been stored. */
export const HORIZON = 'trigger-horizon';

export class TriggerQueries extends Queries {
  /** Stores those that are new. */
  async add(triggers: Trigger[]): Promise<void> {
    if (!triggers.length) return;
    const horizon = await new MarkQueries(this.db, this.secrets).get<string>(HORIZON);
    const fresh = triggers.filter((trigger) => !isForgotten(trigger, horizon));
    const rows = await flatMapInSlices(fresh, (trigger) => {
      const { id, repository, thread } = trigger;
      return { id, repository, thread, body: this.json(trigger), created_at: now() };
    });
    for (let start = 0; start < rows.length; start += BATCH) {
      await this.db
        .insertInto('triggers')
        .values(rows.slice(start, start + BATCH))
        .onConflict((c) => c.doNothing())
        .execute();
    }
  }

  async get(id: string): Promise<Trigger | undefined> {
    return (await this.all([id]))[0];
  }

  /** In the order in which they were stored. */
  async all(ids: string[]): Promise<Trigger[]> {
    if (!ids.length) return [];
    const rows = await this.db.selectFrom('triggers').select('body').where('id', 'in', ids).orderBy('seq').execute();
    return rows.map(({ body }) => JSON.parse(body));
  }

  /** A Thread's latest, newest first. */
  async on(thread: string, limit: number): Promise<Trigger[]> {
    const query = this.db.selectFrom('triggers').select('body').where('thread', '=', thread);
    return (await query.orderBy('seq', 'desc').limit(limit).execute()).map(({ body }) => JSON.parse(body));
  }

  /** The oldest that the router has not dealt with, leaving out some Threads. */
  async unrouted(exceptThreads: string[], limit: number): Promise<Trigger[]> {
    const query = this.db.selectFrom('triggers').select('body').where('routing', 'is', null);
    const rows = await query
      .where('thread', 'not in', ['', ...exceptThreads])
      .orderBy('seq')
      .limit(limit)
      .execute();
    return rows.map(({ body }) => JSON.parse(body));
  }

  async markRouted(ids: string[], routing: string): Promise<void> {
    await this.db
      .updateTable('triggers')
      .set({ routing })
      .where('id', 'in', ['', ...ids])
      .execute();
  }

  /** What the router did with a Trigger and why. Null while it waits, and undefined if it was never seen. */
  async routing(id: string): Promise<string | null | undefined> {
    return (await this.db.selectFrom('triggers').select('routing').where('id', '=', id).executeTakeFirst())?.routing;
  }
}
