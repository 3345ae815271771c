import { afterEach, expect, jest, test } from '@jest/globals';
import { Model } from '../support/model.js';
import { BLOCKS } from '../support/store.js';
import { startApi } from './backend.js';

afterEach(() => void jest.restoreAllMocks());

test('the runtime runs only once a check has found nothing missing', async () => {
  const { get, store } = await startApi();
  expect((await get('state')).health.runtime).toMatchObject({ state: 'paused', code: 'starting' });
  const problem = { place: 'github', code: 'repositoryUnset', values: {}, detail: 'Name one.' };
  await store.install.set('setupProblem', problem);
  expect(await get('state')).toMatchObject({
    setup: { problem },
    load: { running: 0, queued: 0, maxWorkers: 3 },
    health: { runtime: { state: 'paused', code: 'setupPending' }, github: { state: 'paused' } },
  });
  await store.install.set('setupProblem', null);
  expect((await get('state')).health).toMatchObject({ runtime: { state: 'running' }, github: { state: 'running' } });
});

test('a failing feed is its Source’s error for as long as it is configured', async () => {
  const { call, get, store } = await startApi();
  await store.install.set('setupProblem', null);
  const configure = (repository, revision) =>
    call('PUT', 'settings/source:github', { value: { config: { repository } }, revision });
  await store.feeds.set('github:acme/old', {
    source: 'github',
    feed: 'acme/old',
    state: 'error',
    detail: 'Gone.',
  });
  await configure('Acme/Old', 0);
  expect((await get('state')).health.github).toEqual({ state: 'error', detail: 'Gone.' });
  await configure('acme/new', 1);
  expect(await get('sources')).toEqual({ sources: [{ name: 'github', state: 'running', feeds: [] }] });
});

test('a host’s trouble shows until that host has been silent for a minute', async () => {
  const { get, store } = await startApi({ env: { SUPERAGENT_SANDBOX: 'off' } });
  await store.status.setHost({ queue: 'a', sandbox: null, disk: 'Only 1 MB is free.' });
  expect((await get('state')).health.sandbox).toMatchObject({ state: 'error', code: 'diskLow' });
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
  expect((await get('state')).health.sandbox).toMatchObject({ state: 'running', code: 'sandboxOff' });
});

test('a full disk shows although the host could not store its report', async () => {
  const { get, store, workspaces } = await startApi();
  await store.status.setHost({ queue: 'a', sandbox: null, disk: null });
  const detail = 'Only 0 MiB are free.';
  workspaces.diskProblem = async () => detail;
  expect((await get('state')).health.sandbox).toEqual({ state: 'error', code: 'diskLow', detail });
});

test('the state is answered while Temporal is not', async () => {
  const { get, temporal } = await startApi();
  temporal.health = () => new Promise(() => {});
  expect((await get('state')).health.temporal).toMatchObject({ state: 'error', code: 'unreachable' });
});

test('a pause is stored before the workflows are told', async () => {
  const { call, get, control } = await startApi();
  let seen;
  control.settingsChanged.mockImplementation(async () => (seen = (await get('state')).paused));
  await call('POST', 'executor/pause', { paused: true });
  expect(seen).toBe(true);
});

test('setup says which variables are set, and not to what', async () => {
  const { call } = await startApi({ env: { GITHUB_TOKEN: 'abc' } });
  const { json } = await call('POST', 'setup/check');
  expect(json).toMatchObject({
    problem: null,
    account: 'the-agent',
    variables: { GITHUB_TOKEN: true, OPENAI_API_KEY: false },
  });
});

test('a check of the setup asks the model for real, and a model that has stopped is the setup problem', async () => {
  const model = await Model.start();
  try {
    const { call, get, store } = await startApi({ env: { OPENAI_API_KEY: model.key, OPENAI_BASE_URL: model.url } });
    await store.settings.save('executor', BLOCKS.executor.parse({ model: 'worker-model' }), 0);
    await store.install.set('setupProblem', null);
    model.faults.push({ role: 'executor', status: 402 });
    const problem = { place: 'model', code: 'noBalance' };
    expect((await call('POST', 'setup/check')).json).toMatchObject({ problem });
    expect(await get('state')).toMatchObject({ setup: { problem }, health: { model: { state: 'error' } } });
    await call('POST', 'setup/check');
    expect(await get('state')).toMatchObject({ setup: { problem: null }, health: { model: { state: 'running' } } });
  } finally {
    await model.close();
  }
});
