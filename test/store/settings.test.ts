import { expect, test } from '@jest/globals';
import { Instructions } from '../../src/domain/executor/instructions.js';
import { onBothEngines, SECRET, setDate } from './engines.js';

const allowing = (...logins: string[]) => ({ sources: { github: { allowed: logins.map((id) => ({ id })) } } });

onBothEngines((engine) => {
  test('a block has the environment’s values until it is saved, and keeps only its model after', async () => {
    const { settings } = await engine.open({ executor: { model: 'seeded', maxWorkers: 7 } });
    expect(await settings.block('executor')).toMatchObject({ revision: 0, value: { maxWorkers: 7 } });
    await settings.save('executor', { maxSteps: 5 }, 0);
    expect(await settings.get('executor')).toMatchObject({ model: 'seeded', maxWorkers: 3, maxSteps: 5 });
  });

  test('of several saves on one revision, one wins', async () => {
    const { settings, instructions } = await engine.open();
    for (const revision of [0, 1]) {
      const saves = [1, 2, 3].map((maxWorkers) => settings.save('executor', { maxWorkers }, revision));
      expect((await Promise.all(saves)).filter(Boolean)).toEqual([revision + 1]);
      const prompts = [1, 2, 3].map(() => instructions.save(Instructions.parse({}), revision));
      expect((await Promise.all(prompts)).filter(Boolean)).toEqual([revision + 1]);
    }
    expect(await settings.save('executor', {}, 2 ** 40)).toBeUndefined();
  });

  test('every version of the instructions is kept, down to the defaults', async () => {
    const { instructions } = await engine.open();
    for (const base of [0, 1]) await instructions.save(Instructions.parse({}), base);
    const revisions = async (page) => (await instructions.versions(page)).map(({ revision }) => revision);
    expect(await revisions({ limit: 2 })).toEqual([2, 1]);
    expect(await revisions({ limit: 2, before: 1 })).toEqual([0]);
    expect(await revisions({ limit: 1, before: 2 ** 40 })).toEqual([2]);
  });

  test('the Policy gets one new version for each change, however many ask', async () => {
    const store = await engine.open();
    const versions = async () => (await Promise.all([1, 2, 3].map(() => store.policy()))).map(({ version }) => version);
    expect(await versions()).toEqual([1, 1, 1]);
    await store.settings.save('eval', { mode: 'auto' }, 0);
    expect(await versions()).toEqual([2, 2, 2]);
    expect((await store.policies.get(1))?.mode).toBe('observe');
  });

  test('a login keeps its first account until it is taken off the lists', async () => {
    const store = await engine.open();
    await store.settings.save('policy', allowing('Octocat'), 0);
    for (const account of ['1', '2']) await store.policies.pin('github', 'octocat', account);
    await store.policy();
    expect([...(await store.policies.pins('github'))]).toEqual([['octocat', '1']]);
    await store.settings.save('policy', allowing(), 1);
    await store.policy();
    expect((await store.policies.pins('github')).size).toBe(0);
  });

  test('cursors are found by a prefix that is plain text, and hold no secret', async () => {
    const { cursors } = await engine.open();
    for (const key of ['a%:1', 'ab:2', 'A%:3']) await cursors.set(key, 'first');
    await cursors.set('a%:1', { said: `key ${SECRET}` });
    expect(await cursors.list('a%:')).toMatchObject([{ key: 'a%:1', value: { said: 'key [secret]' } }]);
    await cursors.delete('ab:2');
    expect(await cursors.get('ab:2')).toBeUndefined();
  });

  test('the status tells “not yet checked” from “no problem”, and a drain runs out', async () => {
    const { status, install } = await engine.open();
    expect([await install.get('setupProblem'), await status.isPaused()]).toEqual([undefined, false]);
    setDate('2026-01-01T00:00:00Z');
    await Promise.all([install.set('setupProblem', null), install.set('paused', true), status.drain('host-a', 1000)]);
    await Promise.all([status.setModelHealth({ state: 'error' }), status.setHost({ queue: 'host-a' })]);
    expect([await install.get('setupProblem'), await status.isPaused()]).toEqual([null, true]);
    expect(await install.get('modelHealth')).toEqual({ state: 'error' });
    expect(await status.hosts()).toEqual([{ queue: 'host-a', seenAt: '2026-01-01T00:00:00.000Z' }]);
    expect(await status.draining()).toEqual(['host-a']);
    setDate('2026-01-01T00:00:02Z');
    expect(await status.draining()).toEqual([]);
  });
});
