import type { Kysely } from 'kysely';

export async function createLessonTables({ schema }: Kysely<unknown>, postgres: boolean): Promise<void> {
  await schema
    .createTable('lessons')
    .addColumn('id', postgres ? 'bigserial' : 'integer', (c) => (postgres ? c : c.autoIncrement()).primaryKey())
    .addColumn('repository', 'text', (c) => c.notNull())
    .addColumn('text', 'text', (c) => c.notNull())
    .addColumn('author', 'text', (c) => c.notNull())
    .addColumn('url', 'text', (c) => c.notNull())
    .addColumn('state', 'text', (c) => c.notNull())
    .addColumn('replaces_id', 'bigint')
    .addColumn('replaces_text', 'text')
    .addColumn('created_at', 'text', (c) => c.notNull())
    .execute();
  await schema.createIndex('lessons_repository').on('lessons').column('repository').execute();
  await schema
    .alterTable('deliveries')
    .addColumn('distilled', 'integer', (c) => c.notNull().defaultTo(0))
    .execute();
}
