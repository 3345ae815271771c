import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { copyDatabases } from '../../../src/operations/backup/databases.js';
import { stateFiles } from '../../../src/process/state-dir.js';
import { until } from '../../support/until.js';

/** It counts up in Temporal's database and then in the content, as the router signals and then marks. */
const WRITER = `
  const databases = process.argv.slice(1).map((file) => new (require('better-sqlite3'))(file));
  for (const db of databases)
    db.exec("pragma journal_mode = wal; create table tickets (id, name, stage); insert into tickets values (0, '', '')");
  setInterval(() => databases.forEach((db) => db.exec('update tickets set id = id + 1')));
  console.log();`;

test('the two databases are copied as of one instant while both are being written', async () => {
  const root = mkdtempSync(join(tmpdir(), 'superagent-databases-'));
  const files = (folder: string) => [stateFiles(folder).temporal, stateFiles(folder).database];
  const writer = spawn(process.execPath, ['-e', WRITER, ...files(root)]);
  try {
    await once(writer.stdout, 'data');
    const leads = new Map<number, number>();
    await until(
      'copies at twenty different counts',
      async () => {
        const copy = mkdtempSync(join(root, 'copy-'));
        await copyDatabases(root, copy);
        const [temporal, content] = files(copy).map((file) => {
          const database = new Sqlite(file);
          const count = database.prepare('select id from tickets').pluck().get() as number;
          database.close();
          return count;
        });
        return leads.set(content, temporal - content).size >= 20;
      },
      100,
    );
    expect([...leads.values()].filter((lead) => lead !== 0 && lead !== 1)).toEqual([]);
  } finally {
    writer.kill('SIGKILL');
    await once(writer, 'exit');
    rmSync(root, { recursive: true, force: true });
  }
});
