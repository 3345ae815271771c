import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { openDatabase } from '../../src/store/database.js';
import { run } from '../support/processes.js';
import { addTicket, onBothEngines } from './engines.js';

const OPEN_TOGETHER = `
  import { Secrets } from './src/domain/secrets.ts';
  import { openStore } from './src/store/store.ts';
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

  test('a database of an earlier release is brought up to date with its rows', async () => {
    const id = await addTicket(await engine.open(), 'old');
    const db = await openDatabase(engine.place);
    await sql`delete from kysely_migration where name = '003-retention'`.execute(db);
    await db.schema.alterTable('triggers').dropColumn('kept').execute();
    for (const part of ['directory', 'transcript'])
      await db.schema.alterTable('tickets').dropColumn(`${part}_removed_for`).execute();
    await db.destroy();
    const store = await engine.open();
    expect((await store.tickets.get(id)).name).toBe('old');
    expect(await store.retention.expired('directory', '9999')).toEqual([]);
  });

  test('a database newer than the program is refused and left as it is', async () => {
    const db = await openDatabase(engine.place);
    await sql`insert into kysely_migration values ('999-future', '2099-01-01')`.execute(db);
    const content = async () => [
      await db.introspection.getTables({ withInternalKyselyTables: true }),
      await db.selectFrom('effects').selectAll().execute(),
      (await sql`select * from kysely_migration`.execute(db)).rows,
    ];
    const before = await content();
    await expect(engine.open()).rejects.toThrow(/newer than this program.*999-future/);
    expect(await content()).toEqual(before);
    await db.destroy();
  });
});
