import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isQueueStanding, judge, type Look, type Watch } from '../../src/domain/operations/watchdog.js';

const PATIENCE = { lookSeconds: 5, silentSeconds: 30, stallSeconds: 300 };
const WELL = { feeds: [{ name: 'acme/widgets', overdue: 2 }], workflowTasks: [], queueStands: false };

/** Looks every five seconds, and gives the times of restarts, and the cause of each incident. */
function watching(...spells: [look: Look, seconds: number][]) {
  const [restarts, incidents] = [[] as number[], [] as string[]];
  let watch: Watch = { since: {} };
  spells
    .flatMap(([look, seconds]) => Array<Look>(seconds / 5).fill(look))
    .forEach((look, index) => {
      const verdict = judge(watch, look, index * 5, PATIENCE);
      if (verdict.restart) restarts.push(index * 5);
      if (verdict.watch.incident && !watch.incident) incidents.push(verdict.watch.incident.symptom.cause);
      watch = verdict.watch;
    });
  return { restarts, incidents };
}

test.each([
  ['dead', 'gone', 5],
  ['frozen', 'silent', 30],
  ['stuckStarting', 'starting', 900],
  ['temporalDown', { ...WELL, temporalDown: { detail: '', embedded: true } }, 60],
  ['noPoll', { ...WELL, feeds: [{ name: 'acme/widgets', overdue: 301 }] }, 300],
  ['stuckTask', { ...WELL, workflowTasks: [{ workflow: 'worker-1', age: 301 }] }, 30],
  ['stuckQueue', { ...WELL, queueStands: true }, 300],
])('%s is an incident once it has lasted, and not a look sooner', (cause, look, seconds) => {
  expect(watching([look, seconds + 5])).toEqual({ restarts: [seconds], incidents: [cause] });
  expect(watching([look, seconds], [WELL, 5], [look, seconds])).toEqual({ restarts: [], incidents: [] });
});

test('an agent that is busy, or was stopped on purpose, is left alone', () => {
  const busy = { ...WELL, workflowTasks: [{ workflow: 'router', age: 20 }] };
  expect(watching([busy, 3600], ['stopped', 3600])).toEqual({ restarts: [], incidents: [] });
});

test('an outside Temporal that is down is told of, and costs no restart', () => {
  const look = { ...WELL, queueStands: true, temporalDown: { detail: '', embedded: false } };
  expect(watching([look, 3600])).toEqual({ restarts: [], incidents: ['temporalDown'] });
});

test('an agent that cannot start is one incident, tried ever more rarely', () => {
  const { restarts, incidents } = watching(['gone', 3200]);
  expect(incidents).toEqual(['dead']);
  expect(restarts.slice(1).map((time, index) => time - restarts[index])).toEqual([
    10, 20, 40, 80, 160, 320, 640, 900, 900,
  ]);
});

test('a death soon after a restart is the same incident, and one after a recovery is the next', () => {
  expect(watching(['gone', 10], [WELL, 30], ['gone', 10]).incidents).toHaveLength(1);
  expect(watching(['gone', 10], [WELL, 60], ['gone', 10]).incidents).toHaveLength(2);
});

test('whatever came before, a well agent is not restarted and a dead one is', () => {
  const look = fc.constantFrom<Look>('gone', 'silent', 'starting', 'stopped', WELL, { ...WELL, queueStands: true });
  const spells = fc.array(
    fc.tuple(
      look,
      fc.integer({ min: 1, max: 80 }).map((looks) => looks * 5),
    ),
  );
  const property = fc.property(spells, (past) => {
    const before = watching(...past).restarts.length;
    expect(watching(...past, [WELL, 1000]).restarts).toHaveLength(before);
    expect(watching(...past, ['gone', 910]).restarts.length).toBeGreaterThan(before);
  });
  fc.assert(property, { seed: 9, numRuns: 50 });
});

test.each([
  [{}, true],
  [{ github: { state: 'error', code: 'tokenRefused' } }, false],
  [{ sandbox: { state: 'running', code: 'hostOutdated' } }, false],
  [{ sandbox: { state: 'error', code: 'diskLow' } }, false],
])('with the health %j, a queue that does not move is a stall: %s', (services, expected) => {
  const health = { github: { state: 'running' }, sandbox: { state: 'running' }, ...services };
  expect(
    isQueueStanding({
      paused: false,
      load: { queued: 1, running: 0 },
      sources: [health.github],
      sandbox: health.sandbox,
    }),
  ).toBe(expected);
});
