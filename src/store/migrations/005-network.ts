import { sql, type Kysely } from 'kysely';

/** Every save of the block stored `public`, the default of the time, whether or not anyone had chosen it. */
export async function replaceDefaultNetwork(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ value: string }>`select value from settings where name = 'executor'`.execute(db);
  const stored = rows[0] && (JSON.parse(rows[0].value) as { network?: string });
  if (stored?.network !== 'public') return;
  const value = JSON.stringify({ ...stored, network: 'auto' });
  await sql`update settings set value = ${value} where name = 'executor'`.execute(db);
}
