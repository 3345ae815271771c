import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { openDatabase } from '../../src/store/database.js';

test('a new SQLite database that another connection has locked is opened once the lock is gone', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'superagent-'));
  const file = join(folder, 'content.db');
  const other = new Sqlite(file).exec('begin immediate');
  setTimeout(() => other.close(), 100);
  try {
    const db = await openDatabase({ file });
    expect(await db.selectFrom('tickets').select('id').execute()).toEqual([]);
    await db.destroy();
  } finally {
    rmSync(folder, { recursive: true });
  }
});
