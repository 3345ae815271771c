import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { compileOnce } from '../../src/store/compile-once.js';
import { openDatabase } from '../../src/store/database.js';
import { onBothEngines } from './engines.js';

onBothEngines((engine) => {
  async function withDatabase(use) {
    const db = await openDatabase(engine.place);
    await use(db).finally(() => db.destroy());
  }
  const echo = (db, first, second) => db.selectNoFrom(sql`${first} || '-' || ${second}`.as('text'));

  test('a query is built once, and runs with each call’s values', () =>
    withDatabase(async (db) => {
      let builds = 0;
      const run = compileOnce(db, (first, second) => (builds++, echo(db, first, second)));
      expect([await run('a\0', 'b'), await run("c'", '\0d'), builds]).toEqual([
        [{ text: 'a-b' }],
        [{ text: "c'-d" }],
        1,
      ]);
    }));

  test('a query whose values are not its arguments in their order is refused', () =>
    withDatabase(async (db) => {
      const run = compileOnce(db, (first, second) => echo(db, second, first));
      await expect(run('a', 'b')).rejects.toThrow('Other values');
    }));
});
