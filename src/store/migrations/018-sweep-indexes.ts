import { sql, type Kysely } from 'kysely';

/** The leader looks for these Tickets every few seconds, which without an index reads every open one. */
export async function addSweepIndexes(db: Kysely<unknown>): Promise<void> {
  await sql`create index tickets_stopping on tickets (active, stop_requested)`.execute(db);
  await sql`create index tickets_awaiting_model on tickets (active, awaits_model)`.execute(db);
  await sql`create index tickets_unread on tickets (active) where inputs > applied`.execute(db);
}
