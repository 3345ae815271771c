import { sql } from 'kysely';
import type { Candidate, OpenEval } from '../domain/eval/decision.js';
import { Queries } from './database.js';

/** The Evals that are open: from the gate's admission until all that their Decision asks for is done. */
export class EvalQueries extends Queries {
  async open(candidate: Candidate, phase: OpenEval['phase'] = 'admitted'): Promise<void> {
    const { key, thread } = candidate;
    await this.insertIfNew('evals', { key, thread, phase, candidate: JSON.stringify(candidate) });
  }

  /** Oldest first. */
  async list(): Promise<OpenEval[]> {
    const rows = await this.db.selectFrom('evals').select(['candidate', 'phase']).orderBy('id').execute();
    return rows.map(({ candidate, phase }) => ({ candidate: JSON.parse(candidate), phase }));
  }

  /** A phase never goes back once the Decision is stored. */
  async advance(key: string, phase: OpenEval['phase']): Promise<void> {
    await this.db.updateTable('evals').set({ phase }).where('key', '=', key).where('phase', '!=', 'decided').execute();
  }

  /** Counts an attempt that failed, and gives how many have. */
  async countFailure(key: string): Promise<number> {
    const update = this.db
      .updateTable('evals')
      .set({ failures: sql`failures + 1` })
      .where('key', '=', key);
    return (await update.returning('failures').executeTakeFirst())?.failures ?? Infinity;
  }

  async close(key: string): Promise<void> {
    await this.db.deleteFrom('evals').where('key', '=', key).execute();
  }
}
