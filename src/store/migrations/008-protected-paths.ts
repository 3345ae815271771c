import { sql, type Kysely } from 'kysely';

/** Every save of the block stored the default of the time. Without the key, today's default holds. */
export async function replaceDefaultProtectedPaths(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ value: string }>`select value from settings where name = 'executor'`.execute(db);
  const { protectedPaths, ...others } = JSON.parse(rows[0]?.value ?? '{}') as { protectedPaths?: string[] };
  if (protectedPaths?.length !== 1 || protectedPaths[0] !== '.github/workflows/') return;
  await sql`update settings set value = ${JSON.stringify(others)} where name = 'executor'`.execute(db);
}
