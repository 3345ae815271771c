import { Migrator, sql, type Kysely } from 'kysely';
import { Refusal } from '../domain/failure.js';
import { createCoreTables } from './migrations/001-core.js';
import { createLessonTables } from './migrations/002-lessons.js';
import { addRetention } from './migrations/003-retention.js';
import { addCost } from './migrations/004-cost.js';
import { replaceDefaultNetwork } from './migrations/005-network.js';
import { addLessonRevisions } from './migrations/006-lesson-revisions.js';

/** In order. A released migration never changes. */
const MIGRATIONS: Record<string, (db: Kysely<unknown>, postgres: boolean) => Promise<void>> = {
  '001-core': createCoreTables,
  '002-lessons': createLessonTables,
  '003-retention': addRetention,
  '004-cost': addCost,
  '005-network': replaceDefaultNetwork,
  '006-lesson-revisions': addLessonRevisions,
};

async function refuseNewer(db: Kysely<unknown>): Promise<void> {
  const tables = await db.introspection.getTables({ withInternalKyselyTables: true });
  if (!tables.some(({ name }) => name === 'kysely_migration')) return;
  const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  const unknown = rows.find(({ name }) => !(name in MIGRATIONS));
  if (unknown) {
    throw new Refusal(
      `The database is newer than this program (it has migration ${unknown.name}), and was left untouched. Upgrade the program.`,
    );
  }
}

export async function migrate(db: Kysely<unknown>, postgres: boolean): Promise<void> {
  await refuseNewer(db);
  const migrations = Object.entries(MIGRATIONS).map(
    ([name, up]) => [name, { up: (on: Kysely<unknown>) => up(on, postgres) }] as const,
  );
  const migrator = new Migrator({ db, provider: { getMigrations: async () => Object.fromEntries(migrations) } });
  const { error } = await migrator.migrateToLatest();
  if (error) throw error;
}
