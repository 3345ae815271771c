import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { loadConfig } from '../../src/process/config.js';
import { Lifetime } from '../../src/process/lifetime.js';
import { stateFiles } from '../../src/process/state-dir.js';
import { waitFor } from '../../src/process/wait.js';
import { connectClient, prepareNamespace } from '../../src/workers/temporal/client.js';
import { embedTemporal } from '../../src/workers/temporal/embedded.js';
import { adoptStrayDatabase } from '../../src/workers/temporal/stray-database.js';
import { freePorts } from '../support/processes.js';
import { openStore } from '../support/store.js';

const log = { debug() {}, info() {}, warn() {}, error() {} };
const THREAD = 'github:acme/widgets#12';
let root;
afterEach(() => rm(root, { recursive: true }));

async function install(path, thread) {
  const [server, ui] = (await freePorts(2)).map(String);
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  const ports = { SUPERAGENT_TEMPORAL_PORT: server, SUPERAGENT_TEMPORAL_UI_PORT: ui };
  const config = loadConfig({ PATH, HOME, XDG_CACHE_HOME, ...ports, SUPERAGENT_STATE_DIR: join(root, path) });
  mkdirSync(config.stateDir, { recursive: true });
  const store = await openStore(config.database, config.secrets);
  await store.tickets.add('key', { name: 'work', title: 'Work', repository: 'acme/widgets', thread, mandate: {} });
  await store.close();
  return config;
}

async function withServer(config, use) {
  const lifetime = new Lifetime(log);
  try {
    await embedTemporal(config, config.temporal.embedded, log, lifetime);
    const temporal = await connectClient(config.temporal, 30_000);
    lifetime.defer(() => temporal.close());
    return await use(temporal);
  } finally {
    await lifetime.end();
  }
}

test('the database stays in a state directory of any name, and one that went astray comes back to its owner', async () => {
  root = mkdtempSync(join(tmpdir(), 'temporal-'));
  const config = await install('C# projects/a%20b?mode=ro/state', THREAD);
  await withServer(config, async (temporal) => {
    await prepareNamespace(temporal, config.temporal);
    const { workflow } = temporal.client;
    const options = { workflowId: 'worker-1', taskQueue: 'unheard', searchAttributes: { Thread: [THREAD] } };
    await waitFor(() => workflow.start('ticket', options).catch(() => false), 60_000);
    await waitFor(async () => (await workflow.count()).count > 0, 60_000);
  });
  expect(readdirSync(root)).toEqual(['C# projects']);

  const [home, stray] = [stateFiles(config.stateDir).temporal, join(root, 'C')];
  for (const end of ['', '-wal', '-shm']) if (existsSync(home + end)) renameSync(home + end, stray + end);
  const other = await install('C# projects/other', 'github:acme/gadgets#3');
  await adoptStrayDatabase(other, log);
  expect(existsSync(stateFiles(other.stateDir).temporal)).toBe(false);

  const described = await withServer(config, ({ client }) => client.workflow.getHandle('worker-1').describe());
  expect(described.status.name).toBe('RUNNING');
  expect(readdirSync(root)).toEqual(['C# projects']);
}, 600_000);

test('a file of the user’s that lies where the database would have strayed is left alone', async () => {
  root = mkdtempSync(join(tmpdir(), 'temporal-'));
  const config = await install('notes#2/state', THREAD);
  writeFileSync(join(root, 'notes'), 'Buy milk.');
  await adoptStrayDatabase(config, log);
  expect(readFileSync(join(root, 'notes'), 'utf8')).toBe('Buy milk.');
  expect(readdirSync(dirname(config.stateDir))).toEqual(['state']);
  expect(existsSync(stateFiles(config.stateDir).temporal)).toBe(false);
});
