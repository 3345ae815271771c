import { sql, type Kysely } from 'kysely';

export async function addLessonRevisions(db: Kysely<unknown>): Promise<void> {
  const lessons = db.schema.alterTable('lessons');
  await lessons.addColumn('revision', 'integer', (c) => c.notNull().defaultTo(1)).execute();
  // Nothing says which of the stored lessons a person rewrote, so each counts as a person's.
  await lessons.addColumn('by_person', 'integer', (c) => c.notNull().defaultTo(1)).execute();
  // An approval removes the older lesson as it is today, so a pending one must show that text.
  await sql`update lessons set replaces_text = (select older.text from lessons older where older.id = lessons.replaces_id)
    where state = 'pending'`.execute(db);
}
