import { sql } from 'kysely';
import { joinCandidate } from '../domain/eval/batch.js';
import type { Candidate, OpenEval } from '../domain/eval/decision.js';
import { Queries } from './database.js';

/** The Evals that are open: from the gate's admission until all that their Decision asks for is done. */
export class EvalQueries extends Queries {
  async open(candidate: Candidate, phase: OpenEval['phase'] = 'admitted'): Promise<void> {
    const { key, thread } = candidate;
    await this.insertIfNew('evals', { key, thread, phase, candidate: JSON.stringify(candidate) });
  }

  /** Adds the candidate's messages to an Eval that is still gathering their sender's, or else opens one. */
  async joinOrOpen(candidate: Candidate): Promise<void> {
    for (const open of candidate.strength === 'inferred' ? await this.list(candidate.thread) : []) {
      const joined = joinCandidate(open, candidate);
      if (!joined) continue;
      const update = this.db.updateTable('evals').set({ candidate: JSON.stringify(joined) });
      const ifGathering = update.where('key', '=', joined.key).where('phase', '=', 'admitted');
      if (await ifGathering.returning('key').executeTakeFirst()) return;
    }
    await this.open(candidate);
  }

  /** Oldest first. */
  async list(thread?: string): Promise<OpenEval[]> {
    const all = this.db.selectFrom('evals').select(['candidate', 'phase']).orderBy('id');
    const rows = await (thread ? all.where('thread', '=', thread) : all).execute();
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
