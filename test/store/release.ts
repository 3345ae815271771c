import { sql } from 'kysely';
import { openDatabase } from '../../src/store/database.js';
import { createCoreTables } from '../../src/store/migrations/001-core.js';
import { createLessonTables } from '../../src/store/migrations/002-lessons.js';
import { addRetention } from '../../src/store/migrations/003-retention.js';

/** Opens an empty database with the tables of release 0.1.0. */
export async function openReleaseDatabase(place) {
  const db = await openDatabase(place);
  for (const { name } of await db.introspection.getTables()) await db.schema.dropTable(name).execute();
  await sql`delete from kysely_migration where name >= '004'`.execute(db);
  for (const up of [createCoreTables, createLessonTables, addRetention]) await up(db, 'url' in place);
  return db;
}
