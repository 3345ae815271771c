import type { Kysely } from 'kysely';

export async function addRetention({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable('tickets').addColumn('directory_removed_for', 'text').execute();
  await schema.alterTable('tickets').addColumn('transcript_removed_for', 'text').execute();
  await schema
    .alterTable('triggers')
    .addColumn('kept', 'integer', (c) => c.notNull().defaultTo(0))
    .execute();
}
