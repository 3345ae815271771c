import { sql, type Kysely } from 'kysely';

/** Adds what a Ticket's status comments show, and what it has published from each local branch. */
export async function addStatusAndBranches(db: Kysely<unknown>): Promise<void> {
  await sql`alter table tickets add column status_due bigint not null default 0`.execute(db);
  await sql`create index tickets_status_due on tickets (status_due)`.execute(db);
  const columns = sql`key text primary key, value text not null, updated_at text not null`;
  for (const table of ['status_comments', 'published_branches'])
    await sql`create table ${sql.table(table)} (${columns})`.execute(db);
}
