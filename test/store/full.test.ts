import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { isRetryable } from '../../src/domain/errors.js';
import { openDatabase } from '../../src/store/database.js';

test('a transaction that finds no room says so, stores nothing, and works once there is room', async () => {
  const db = await openDatabase({ file: ':memory:' });
  await sql`create table notes (text text)`.execute(db);
  const write = () =>
    db.transaction().execute(async (inside) => {
      for (const text of ['short', 'long'.repeat(100_000)])
        await sql`insert into notes values (${text})`.execute(inside);
    });
  const count = async () => (await sql`select 1 from notes`.execute(db)).rows.length;

  await sql`pragma max_page_count = 1`.execute(db);
  const error = await write().catch((error) => error);
  expect(error.code).toBe('SQLITE_FULL');
  expect(isRetryable(error)).toBe(true);
  expect(await count()).toBe(0);

  await sql`pragma max_page_count = 100000`.execute(db);
  await write();
  expect(await count()).toBe(2);
  await db.destroy();
});
