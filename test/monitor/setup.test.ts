import { afterEach, expect, jest, test } from '@jest/globals';
import { RetryableError, PermanentError } from '../../src/domain/errors.js';
import type { SetupProblem } from '../../src/domain/operations/health.js';
import { serially } from '../../src/domain/serial.js';
import { Secrets } from '../../src/domain/text/secrets.js';
import { reportHost } from '../../src/monitor/host.js';
import { checkAllowed, watchSetup, type SetupStep } from '../../src/monitor/setup.js';
import type { Source } from '../../src/ports/source.js';
import type { Workspaces } from '../../src/ports/workspace.js';
import { Lifetime } from '../../src/process/lifetime.js';
import { waitFor } from '../../src/process/wait.js';
import { BLOCKS, openStore } from '../support/store.js';

const MISSING = { place: 'github', code: 'repositoryUnset', values: {}, detail: 'Name a repository.' };
let lifetime: Lifetime;
afterEach(() => lifetime?.end());

async function given() {
  const log = { debug() {}, info() {}, warn: jest.fn(), error() {} };
  const store = await openStore({ file: ':memory:' }, new Secrets());
  lifetime = new Lifetime(log);
  lifetime.defer(() => store.close());
  const control = { settingsChanged: jest.fn(async () => {}) };
  const step = { place: 'github', check: jest.fn(async (): Promise<SetupProblem | null> => null) };
  const watch = (...steps: SetupStep[]) => watchSetup({ store, log }, control, steps, lifetime);
  return { log, store, control, step, watch };
}

test('what the last run found is forgotten until this run has checked', async () => {
  const { store, step, watch } = await given();
  await store.install.set('setupProblem', null);
  const check = await watch(step);
  expect(await store.install.get('setupProblem')).toBeUndefined();
  await check();
  expect(await store.install.get('setupProblem')).toBeNull();
});

test('the first problem is stored, and told once', async () => {
  const { log, store, control, step, watch } = await given();
  const later = { place: 'model', check: jest.fn(async () => null) };
  step.check.mockResolvedValue(MISSING);
  const check = await watch(step, later);
  await check();
  await check();
  expect(await store.install.get('setupProblem')).toEqual(MISSING);
  expect([log.warn, control.settingsChanged, later.check].map(({ mock }) => mock.calls.length)).toEqual([1, 1, 0]);
});

test('a problem that is mended outside is noticed unasked, with no earlier step paid for again', async () => {
  const { store, step, watch } = await given();
  const earlier = { place: 'model', check: jest.fn(async () => null) };
  step.check.mockRejectedValueOnce(new RetryableError('GitHub is down.'));
  expect(await (await watch(earlier, step))()).toMatchObject({ code: 'unreachable', detail: 'GitHub is down.' });
  expect(await waitFor(async () => (await store.install.get('setupProblem')) === null, 30_000)).toBe(true);
  expect(earlier.check).toHaveBeenCalledTimes(1);
});

test('once the setup has passed, an outage is no setup problem but a refusal is', async () => {
  const { step, watch } = await given();
  const check = await watch(step);
  await check();
  step.check.mockRejectedValueOnce(new RetryableError('502')).mockRejectedValueOnce(new PermanentError('Wrong token.'));
  expect(await check()).toBeNull();
  expect(await check()).toMatchObject({ detail: 'Wrong token.' });
});

test('a chat that is down at a restart holds up nothing, once it has ever passed', async () => {
  const { step, watch } = await given();
  const chat = { ...step, place: 'feishu', optional: true };
  const startWith = async (failure?: Error) => {
    if (failure) chat.check.mockRejectedValueOnce(failure);
    return (await watch(chat))();
  };
  expect(await startWith(new RetryableError('502'))).toMatchObject({ place: 'feishu', code: 'unreachable' });
  expect(await startWith()).toBeNull();
  expect(await startWith(new RetryableError('502'))).toBeNull();
  expect(await startWith(new PermanentError('Wrong secret.'))).toMatchObject({ code: 'refused' });
});

test('workflows that could not be told are told at the next check', async () => {
  const { control, step, watch } = await given();
  control.settingsChanged.mockRejectedValueOnce(new Error('Temporal is down'));
  const check = await watch(step);
  await expect(check()).rejects.toThrow('Temporal is down');
  expect(await waitFor(() => control.settingsChanged.mock.calls.length === 2, 30_000)).toBe(true);
});

test('an empty allowed list is a problem, unless it was emptied after the setup had passed', async () => {
  const { store, watch } = await given();
  const sources = [{ name: 'github' } as Source];
  const check = await watch({ place: 'policy', check: () => checkAllowed({ store, sources }) });
  const save = (allowed: object[], revision: number) =>
    store.settings.save('policy', BLOCKS.policy.parse({ sources: { github: { allowed } } }), revision);
  await save([], 0);
  expect(await check()).toMatchObject({ code: 'allowedUnset' });
  await save([{ id: 'ada' }], 1);
  expect(await check()).toBeNull();
  await save([], 2);
  expect(await check()).toBeNull();
});

test('a host tells the slots when its disk fills or frees, and not of every figure', async () => {
  const { store } = await given();
  const control = { notifySlots: jest.fn() };
  const disks = [undefined, '900 MB left', '800 MB left', undefined];
  const workspaces = { check: async () => null, diskProblem: async () => disks.shift() } as unknown as Workspaces;
  const report = reportHost({ store, workspaces }, control, { queue: 'host-one', code: 'this-build' }, lifetime);
  const told = [];
  while (disks.length) told.push((await report(), control.notifySlots.mock.calls.length));
  expect(told).toEqual([1, 2, 2, 3]);
  expect(await store.status.hosts()).toMatchObject([{ queue: 'host-one', sandbox: null, disk: null }]);
});

test('callers who arrive during a run share the next one', async () => {
  let runs = 0;
  let late: Promise<number>[] = [];
  const run: () => Promise<number> = serially(async () => {
    if (!runs) late = [run(), run()];
    return ++runs;
  });
  expect([await run(), ...(await Promise.all(late))]).toEqual([1, 2, 2]);
});
