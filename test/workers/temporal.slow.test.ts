import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { loadConfig, type Config } from '../../src/process/config.js';
import { Lifetime } from '../../src/process/lifetime.js';
import { stateFiles } from '../../src/process/state-dir.js';
import { waitFor } from '../../src/process/wait.js';
import { connectClient, missingSearchAttributes, prepareNamespace } from '../../src/workers/temporal/client.js';
import { embedTemporal } from '../../src/workers/temporal/embedded.js';
import { freePorts, processesWith, run } from '../support/processes.js';

const log = { debug() {}, info() {}, warn() {}, error() {} };
const lifetime = new Lifetime(log);
const folder = mkdtempSync(join(tmpdir(), 'temporal-'));
let config: Config;

async function embed(stateDir: string, env = {}, warnings: string[] = []): Promise<Config> {
  mkdirSync(stateDir, { recursive: true });
  const [server, ui] = (await freePorts(2)).map(String);
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  const own = { SUPERAGENT_STATE_DIR: stateDir, SUPERAGENT_TEMPORAL_PORT: server, SUPERAGENT_TEMPORAL_UI_PORT: ui };
  const loaded = loadConfig({ PATH, HOME, XDG_CACHE_HOME, ...own, ...env });
  await embedTemporal(loaded, loaded.temporal.embedded!, { ...log, warn: (_, text) => warnings.push(text) }, lifetime);
  return loaded;
}

const serverPid = () => Number(readFileSync(stateFiles(folder).temporalPid, 'utf8'));

beforeAll(async () => void (config = await embed(folder)), 600_000);

afterAll(async () => {
  await lifetime.end();
  rmSync(folder, { recursive: true });
});

async function connected(target = config.temporal, patienceMs = 30_000) {
  const temporal = await connectClient(target, patienceMs);
  lifetime.defer(() => temporal.close());
  return temporal;
}

const outside = (env: object) => loadConfig({ TEMPORAL_ADDRESS: config.temporal.address, ...env }).temporal;

test('a new namespace gets the search attributes and a year’s retention', async () => {
  const temporal = await connected();
  expect(await missingSearchAttributes(temporal.client)).toContain('Stage');
  await prepareNamespace(temporal, config.temporal);
  expect(await missingSearchAttributes(temporal.client)).toEqual([]);
  const namespace = await temporal.client.workflowService.describeNamespace({ namespace: 'default' });
  expect(Number(namespace.config?.workflowExecutionRetentionTtl?.seconds)).toBe(365 * 86_400);
});

test('a server that dies alone is started again, with what it had', async () => {
  const { client, health } = await connected();
  await client.workflow.start('any', { workflowId: 'kept', taskQueue: 'unheard' });
  const killed = serverPid();
  process.kill(killed, 'SIGKILL');
  expect(await waitFor(async () => serverPid() !== killed && (await health()).state === 'running', 60_000)).toBe(true);
  expect((await client.workflow.getHandle('kept').describe()).status.name).toBe('RUNNING');
});

test('a server whose launcher dies is started again', async () => {
  const stranded = serverPid();
  process.kill(Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${stranded}/status`, 'utf8'))![1]), 'SIGKILL');
  await waitFor(() => serverPid() !== stranded, 60_000);
  expect(await (await connected()).health()).toEqual({ state: 'running' });
  expect(processesWith(folder)).not.toContain(stranded);
});

test('clients that connect at once each hear the server’s greeting', async () => {
  await connected();
  const sockets = Array.from({ length: 30 }, () => connect(config.temporal.embedded!.server));
  const greetings = await Promise.all(sockets.map((socket) => once(socket, 'data').finally(() => socket.destroy())));
  const SETTINGS_FRAME = 4;
  expect(greetings.map(([bytes]) => bytes[3])).toEqual(sockets.map(() => SETTINGS_FRAME));
});

test('where it can have no network of its own, the server runs and the log says who can reach it', async () => {
  const warnings: string[] = [];
  const other = await embed(join(folder, 'open'), { SUPERAGENT_BWRAP: '/bin/false' }, warnings);
  expect(await (await connected(other.temporal)).health()).toEqual({ state: 'running' });
  expect(warnings).toEqual([expect.stringMatching(/no network of its own.*other accounts/)]);
});

test('a wrong namespace or address is named', async () => {
  await connected();
  await expect(connectClient(outside({ TEMPORAL_NAMESPACE: 'typo' }), 0)).rejects.toThrow(/no namespace typo/);
  const address = `127.0.0.1:${(await freePorts(1)).join()}`;
  await expect(connectClient(outside({ TEMPORAL_ADDRESS: address }), 0)).rejects.toThrow(`not answer at ${address}`);
});

describe('behind TLS that wants a client certificate', () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name)) as [string, string];
  const pair = { TEMPORAL_TLS_CLIENT_CERT_PATH: cert, TEMPORAL_TLS_CLIENT_KEY_PATH: key };
  let front: object;

  beforeAll(async () => {
    const name = ['-subj', '/CN=temporal.test', '-addext', 'subjectAltName=DNS:temporal.test'];
    await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...name]);
    const pems = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert) };
    const server = createServer({ ...pems, requestCert: true, ALPNProtocols: ['h2'] }, (socket) =>
      pipeline(socket, connect(config.temporal.embedded!.server), socket, () => {}),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    lifetime.defer(() => server.close());
    const TEMPORAL_ADDRESS = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    front = { TEMPORAL_ADDRESS, TEMPORAL_TLS_SERVER_NAME: 'temporal.test' };
  });

  test('the standard variables connect', async () => {
    const { health } = await connected(outside({ ...front, ...pair, TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert }));
    expect(await health()).toEqual({ state: 'running' });
  });

  test('a certificate that is not trusted is named', async () => {
    await expect(connectClient(outside({ ...front, ...pair }), 0)).rejects.toThrow(/TLS with Temporal.*self.signed/);
  });
});
