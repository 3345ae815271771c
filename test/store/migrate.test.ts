import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { openDatabase } from '../../src/store/database.js';
import { replaceExecutorDefaults } from '../../src/store/migrations/005-executor-defaults.js';
import { run } from '../support/processes.js';
import { BLOCKS } from '../support/store.js';
import { addTicket, onBothEngines } from './engines.js';
import { openReleaseDatabase } from './release.js';

const OPEN_TOGETHER = `
  import { Secrets } from './src/domain/text/secrets.ts';
  import { openStore } from './test/support/store.ts';
  import { existsSync, writeFileSync } from 'node:fs';
  const [place, own] = [JSON.parse(process.argv[1]), process.argv[2]];
  writeFileSync(place.file + own, '');
  while (!['a', 'b'].every((name) => existsSync(place.file + name))) await new Promise((go) => setTimeout(go, 1));
  console.log((await openStore(place, new Secrets())).installId);`;

onBothEngines((engine) => {
  test('a database that is opened again keeps its content and its install', async () => {
    const first = await engine.open();
    const id = await addTicket(first, 'kept');
    const second = await engine.open();
    expect((await second.tickets.get(id)).name).toBe('kept');
    expect(second.installId).toBe(first.installId);
  });

  test('several that start at once on an empty database all come up as one install', async () => {
    // SQLite waits for a lock by blocking, so there each needs a process of its own.
    const inProcess = async (name: string) => {
      const args = ['--import', 'tsx', '--input-type=module', '-e', OPEN_TOGETHER, JSON.stringify(engine.place), name];
      const { stdout, stderr } = await run(process.execPath, args);
      return stdout.trim() || stderr;
    };
    const installs = await Promise.all(
      'file' in engine.place
        ? ['a', 'b'].map(inProcess)
        : Array.from({ length: 8 }, async () => (await engine.open()).installId),
    );
    expect([...new Set(installs)]).toEqual([(await engine.open()).installId]);
  });

  test('a database of 0.1.0 is brought up to date with its rows, and what it spent has no known cost', async () => {
    const db = await openReleaseDatabase(engine.place);
    await sql`insert into tickets (key, repository, name, title, thread, mandate, stage, created_at, updated_at, input_tokens)
      values ('k', 'acme/widgets', 'old', 'Old', 'github:acme/widgets#1', '{}', 'queued', '2026-01-01', '2026-01-01', 7)`.execute(
      db,
    );
    await sql`insert into lessons (repository, text, author, url, state, replaces_id, replaces_text, created_at)
      values ('a/b', 'Rewritten.', '', '', 'enabled', null, null, ''), ('a/b', 'Waiting.', '', '', 'pending', 1, 'Distilled.', '')`.execute(
      db,
    );
    await db.destroy();
    const store = await engine.open();
    await store.lessons.add({ repository: 'a/b', text: 'New.', author: '', url: '', pending: false, replaces: 1 });
    const waiting = { pending: true, replaces: 'Rewritten.' };
    expect(await store.lessons.list()).toMatchObject([waiting, waiting, { text: 'Rewritten.', enabled: true }]);
    await store.usage.add({ inputTokens: 3, cachedTokens: 0, outputTokens: 0, cost: 0.25 }, 1);
    expect(await store.tickets.get(1)).toMatchObject({ name: 'old', usage: { inputTokens: 10, cost: null } });
    expect((await store.usage.today()).cost).toBe(0.25);
  });

  test.each([
    [['.github/workflows/'], BLOCKS.executor.parse({}).protectedPaths],
    [['deploy/'], ['deploy/']],
    [[], []],
  ])('a stored protectedPaths of %j is replaced only if it is the old default', async (stored, expected) => {
    const db = await openDatabase(engine.place);
    const value = JSON.stringify({ maxSteps: 7, protectedPaths: stored });
    await db.insertInto('settings').values({ name: 'executor', value, revision: 1 }).execute();
    await replaceExecutorDefaults(db);
    await db.destroy();
    const store = await engine.open();
    expect(await store.settings.get('executor')).toMatchObject({ maxSteps: 7, protectedPaths: expected });
  });

  test('a database newer than the program is refused and left as it is', async () => {
    const db = await openDatabase(engine.place);
    await sql`insert into kysely_migration values ('999-future', '2099-01-01')`.execute(db);
    const content = async () => [
      await db.introspection.getTables({ withInternalKyselyTables: true }),
      await db.selectFrom('install').selectAll().execute(),
      (await sql`select * from kysely_migration`.execute(db)).rows,
    ];
    const before = await content();
    await expect(engine.open()).rejects.toThrow(/newer than this program.*999-future/);
    expect(await content()).toEqual(before);
    await db.destroy();
  });
});
