import { expect, test } from '@jest/globals';
import { createIntake } from '../../src/activities/intake.js';
import { openDatabase } from '../../src/store/database.js';
import { onBothEngines } from './engines.js';
import { openReleaseDatabase } from './release.js';

const AT = '2026-01-02T00:00:00.000Z';
const FEED = { source: 'github', feed: 'acme/widgets', state: 'running' };
const HOST = { queue: 'host-a', sandbox: null, disk: null };
const PROBLEM = { place: 'model', code: 'refused', values: {}, detail: 'No.' };
const CHECKED = { decision: 'ignore', tickets: [] };
const ACTIONS = { deliver: { ticket: 1, triggers: [] }, stop: [] };

/** Every kind of key that 0.1.0 wrote to each table. */
const MARKS = {
  paused: true,
  setup: PROBLEM,
  'setup-passed': true,
  'setup-passed:feishu': true,
  'health:model': { state: 'error' },
  'policy-told': 3,
  'trigger-horizon': AT,
  'cursor:github:acme/widgets:comments': { since: AT },
  'feed:github:acme/widgets': FEED,
  'host:host-a': HOST,
  'drain:host-a': 8e15,
};
const WRITES = ['answer:c1', 'edit:1:2-0', 'mcp:1:3-0', 'post:1:1', 'pull:1:4-0', 'reply:1:5-0', `unpushed:1:${AT}`];
const EFFECTS = {
  install: 'abcd1234',
  'assessment:c1:3': { strength: 'explicit', settlement: CHECKED },
  'eval:c1': ACTIONS,
  'lessons:1': [{ id: 7, text: 'Use tabs.' }],
  'lost-directory:1:4': true,
  [`unpushed:1:${AT}:told`]: true,
  ...Object.fromEntries(WRITES.map((key) => [key, 'done'])),
};

onBothEngines((engine) => {
  async function upgraded() {
    const db = await openReleaseDatabase(engine.place);
    const marks = Object.entries(MARKS).map(([key, value]) => ({ key, value: JSON.stringify(value), updated_at: AT }));
    const times = { claimed_at: AT, deadline: AT };
    const effects = Object.entries(EFFECTS).map(([key, result]) => ({ key, result: JSON.stringify(result), ...times }));
    await db.insertInto('marks').values(marks).execute();
    await db.insertInto('effects').values(effects).execute();
    await db.destroy();
    return engine.open();
  }

  test('each mark of 0.1.0 is read from its new table', async () => {
    const store = await upgraded();
    const { status, install } = store;
    expect(await status.isPaused()).toBe(true);
    expect(await install.get('setupProblem')).toEqual(PROBLEM);
    expect(await install.get('modelHealth')).toEqual({ state: 'error' });
    expect(await status.feeds()).toEqual([FEED]);
    expect(await status.hosts()).toEqual([{ ...HOST, seenAt: AT }]);
    expect(await status.draining()).toEqual(['host-a']);
    const keys = ['setupPassed', 'announcedPolicy', 'triggerHorizon'];
    expect(await Promise.all(keys.map((key) => install.get(key)))).toEqual([true, 3, AT]);
    expect(await store.passedChecks.get('feishu')).toBe(true);
    expect(await createIntake(store).cursor('github:acme/widgets:comments')).toEqual({ since: AT });
  });

  test('what 0.1.0 kept among its effects is read from its new table, and only the writes stay', async () => {
    const store = await upgraded();
    expect(store.installId).toBe('abcd1234');
    expect(await store.evalResults.get('c1:3')).toEqual({ strength: 'explicit', checked: CHECKED });
    expect(await store.decisionActions.get('c1')).toEqual(ACTIONS);
    expect(await store.ticketLessons.get('1')).toEqual([{ id: 7, text: 'Use tabs.' }]);
    expect(await store.lostDirectories.get('1:4')).toBe(true);
    expect(await store.unpushedWarnings.get(`1:${AT}`)).toBe(AT);

    const db = await openDatabase(engine.place);
    const [left, tables] = [await db.selectFrom('effects').select('key').execute(), await db.introspection.getTables()];
    await db.destroy();
    expect(left.map(({ key }) => key).sort()).toEqual(WRITES);
    expect(tables.map(({ name }) => name)).not.toContain('marks');
  });

  if (engine.name === 'PostgreSQL')
    test('a process of 0.1.0 that still runs in the cluster cannot finish an Eval', async () => {
      const { effects } = await upgraded();
      await expect(effects.finish('eval:c2', null, ACTIONS)).rejects.toThrow(/upgrade_this_program/);
    });
});
