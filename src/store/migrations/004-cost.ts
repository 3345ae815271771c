import type { Kysely } from 'kysely';

/** What was spent earlier has tokens but no priced ones, so its cost reads as unknown. */
export async function addCost({ schema }: Kysely<unknown>): Promise<void> {
  for (const table of ['tickets', 'daily_usage']) {
    const alter = schema.alterTable(table);
    await alter.addColumn('cost', 'double precision', (c) => c.notNull().defaultTo(0)).execute();
    await alter.addColumn('priced_tokens', 'bigint', (c) => c.notNull().defaultTo(0)).execute();
  }
}
