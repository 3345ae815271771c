import { Migrator, sql, type Kysely } from 'kysely';
import { PermanentError } from '../domain/errors.js';
import { createCoreTables } from './migrations/001-core.js';
import { createLessonTables } from './migrations/002-lessons.js';
import { addRetention } from './migrations/003-retention.js';
import { addCost } from './migrations/004-cost.js';
import { replaceExecutorDefaults } from './migrations/005-executor-defaults.js';
import { addLessonRevisions } from './migrations/006-lesson-revisions.js';
import { addCheckpoints } from './migrations/007-checkpoints.js';
import { splitMarksAndEffects } from './migrations/008-one-concept-per-table.js';
import { addStatusAndBranches } from './migrations/009-status-and-branches.js';
import { addEnvironments } from './migrations/010-environments.js';
import { addChecks } from './migrations/011-checks.js';
import { addKinds } from './migrations/012-kinds.js';
import { addAnswersAndSchedules } from './migrations/013-answers-and-schedules.js';
import { addPullsAndSearch } from './migrations/014-pulls-and-search.js';
import { addTeamTables } from './migrations/015-team.js';
import { addHostTables } from './migrations/016-hosts.js';
import { addDeletions } from './migrations/017-deletions.js';
import { addSweepIndexes } from './migrations/018-sweep-indexes.js';

/** In order. A released migration never changes. */
const MIGRATIONS: Record<string, (db: Kysely<unknown>, postgres: boolean) => Promise<void>> = {
  '001-core': createCoreTables,
  '002-lessons': createLessonTables,
  '003-retention': addRetention,
  '004-cost': addCost,
  '005-executor-defaults': replaceExecutorDefaults,
  '006-lesson-revisions': addLessonRevisions,
  '007-checkpoints': addCheckpoints,
  '008-one-concept-per-table': splitMarksAndEffects,
  '009-status-and-branches': addStatusAndBranches,
  '010-environments': addEnvironments,
  '011-checks': addChecks,
  '012-kinds': addKinds,
  '013-answers-and-schedules': addAnswersAndSchedules,
  '014-pulls-and-search': addPullsAndSearch,
  '015-team': addTeamTables,
  '016-hosts': addHostTables,
  '017-deletions': addDeletions,
  '018-sweep-indexes': addSweepIndexes,
};

async function listApplied(db: Kysely<unknown>): Promise<string[]> {
  const tables = await db.introspection.getTables({ withInternalKyselyTables: true });
  if (!tables.some(({ name }) => name === 'kysely_migration')) return [];
  const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  return rows.map(({ name }) => name);
}

/** The name of a migration that the database has and this program does not. */
export async function unknownMigration(db: Kysely<unknown>): Promise<string | undefined> {
  return (await listApplied(db)).find((name) => !(name in MIGRATIONS));
}

/** A later release has migrated the database. */
export class NewerDatabaseError extends PermanentError {}

/** With `inUse`, another process runs on the database, and a migration would pull it from under that one. */
export async function migrate(db: Kysely<unknown>, postgres: boolean, inUse = false): Promise<void> {
  const unknown = await unknownMigration(db);
  if (unknown)
    throw new NewerDatabaseError(
      `The database is newer than this program (it has migration ${unknown}), and was left untouched. Upgrade the program.`,
    );
  const count = (await listApplied(db)).length;
  if (inUse && count > 0 && count < Object.keys(MIGRATIONS).length)
    throw new PermanentError(
      'The agent that is running is an earlier release than this program. Run `superagent restart` first.',
    );
  const migrations = Object.entries(MIGRATIONS).map(
    ([name, up]) => [name, { up: (on: Kysely<unknown>) => up(on, postgres) }] as const,
  );
  const migrator = new Migrator({ db, provider: { getMigrations: async () => Object.fromEntries(migrations) } });
  const { error } = await migrator.migrateToLatest();
  if (error) throw error;
}
