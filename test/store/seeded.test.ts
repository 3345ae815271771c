import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { loadConfig } from '../../src/process/config.js';
import { followAllowedVariables, ignoredVariables, noteAppliedVariables } from '../../src/store/seeded.js';
import { openStore } from '../support/store.js';

let folder, store, env;
beforeEach(() => {
  [folder, store] = [mkdtempSync(join(tmpdir(), 'seeded-')), undefined];
});
afterEach(async () => {
  await store.close();
  rmSync(folder, { recursive: true });
});

async function open(variables) {
  await store?.close();
  const { secrets, settings } = loadConfig((env = variables));
  store = await openStore({ file: join(folder, 'db') }, secrets, settings.seeds);
  await store.policy();
}

async function start(variables) {
  await open(variables);
  await followAllowedVariables(store);
  await noteAppliedVariables(store);
}

async function save(name, change) {
  const { value, revision } = structuredClone(await store.settings.block(name));
  change(value);
  await store.settings.save(name, value, revision);
}

const allow = (id) => save('policy', ({ sources }) => sources.github.allowed.push({ id }));
const allowed = async () => (await store.policy()).sources.github.allowed.map(({ id }) => id);
const named = async () => (await ignoredVariables(store, env)).map((sentence) => sentence.split(',')[0]);

test('a login that leaves the variable leaves the saved Policy, and can be allowed again in the panel', async () => {
  await start({ SUPERAGENT_ALLOWED: 'ana, Bo' });
  await allow('cy');
  await start({ SUPERAGENT_ALLOWED: 'ANA' });
  expect(await allowed()).toEqual(['ana', 'cy']);
  await allow('bo');
  await start({});
  expect(await allowed()).toEqual(['cy', 'bo']);
});

test('one start without the variable loses nobody for good', async () => {
  await start({ SUPERAGENT_ALLOWED: 'ana' });
  await allow('cy');
  await start({});
  await start({ SUPERAGENT_ALLOWED: 'ana' });
  expect([await allowed(), await named()]).toEqual([['cy', 'ana'], []]);
});

test('a Policy that was saved before variables were remembered loses the login too', async () => {
  await open({ SUPERAGENT_ALLOWED: 'ana bo' });
  await allow('cy');
  await start({ SUPERAGENT_ALLOWED: 'ana' });
  expect(await allowed()).toEqual(['ana', 'cy']);
});

test('an upgrade with the variable unset takes nobody off the list', async () => {
  await open({ SUPERAGENT_ALLOWED: 'ana' });
  await allow('cy');
  await start({});
  expect(await allowed()).toEqual(['ana', 'cy']);
});

test('a variable that is changed after its block was saved is named, until the setting agrees', async () => {
  await start({ SUPERAGENT_ALLOWED: 'ana', SUPERAGENT_MODEL: 'small', SUPERAGENT_POLL_SECONDS: '5' });
  for (const name of ['policy', 'executor']) await save(name, () => {});
  await start({ SUPERAGENT_ALLOWED: 'ana bo', SUPERAGENT_MODEL: 'large', SUPERAGENT_POLL_SECONDS: '7' });
  expect(await named()).toEqual(['SUPERAGENT_ALLOWED now has bo', 'SUPERAGENT_MODEL now has large']);
  await allow('bo');
  await save('executor', (value) => (value.model = 'large'));
  expect(await named()).toEqual([]);
});

test('a setting that is changed in the panel is no changed variable', async () => {
  const variables = { SUPERAGENT_ALLOWED: 'ana', SUPERAGENT_MODEL: 'small' };
  await start(variables);
  await save('executor', (value) => (value.model = 'large'));
  await save('policy', ({ sources }) => (sources.github.allowed = []));
  await start(variables);
  expect([await named(), await allowed()]).toEqual([[], []]);
});
