import { sql, type Kysely } from 'kysely';

/** Every save of the block stored the defaults of the time, whether or not anyone had chosen them. */
export async function replaceExecutorDefaults(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ value: string }>`select value from settings where name = 'executor'`.execute(db);
  if (!rows[0]) return;
  const stored = JSON.parse(rows[0].value) as { network?: string; protectedPaths?: string[] };
  if (stored.network === 'public') stored.network = 'auto';
  // Without the key, today's default holds.
  if (stored.protectedPaths?.join() === '.github/workflows/') delete stored.protectedPaths;
  await sql`update settings set value = ${JSON.stringify(stored)} where name = 'executor'`.execute(db);
}
