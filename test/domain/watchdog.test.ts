import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  isQueueStuck,
  decideRestart,
  type Observation,
  type WatchdogState,
} from '../../src/domain/operations/watchdog.js';

const TIMING = { lookSeconds: 5, silentSeconds: 30, stallSeconds: 300 };
const HEALTHY = { feeds: [{ name: 'acme/widgets', overdue: 2 }], workflowTasks: [], queueStuck: false };

/** Looks every five seconds, and gives the times of restarts, and the cause of each incident. */
function simulate(...periods: [look: Observation, seconds: number][]) {
  const [restarts, incidents] = [[] as number[], [] as string[]];
  let state: WatchdogState = { since: {} };
  periods
    .flatMap(([look, seconds]) => Array<Observation>(seconds / 5).fill(look))
    .forEach((look, index) => {
      const decision = decideRestart(state, look, index * 5, TIMING);
      if (decision.restart) restarts.push(index * 5);
      if (decision.state.incident && !state.incident) incidents.push(decision.state.incident.symptom.cause);
      state = decision.state;
    });
  return { restarts, incidents };
}

test.each([
  ['dead', 'gone', 5],
  ['frozen', 'silent', 30],
  ['stuckStarting', 'starting', 900],
  ['temporalDown', { ...HEALTHY, temporalDown: { detail: '', embedded: true } }, 60],
  ['noPoll', { ...HEALTHY, feeds: [{ name: 'acme/widgets', overdue: 301 }] }, 300],
  ['stuckTask', { ...HEALTHY, workflowTasks: [{ workflow: 'worker-1', age: 301 }] }, 30],
  ['stuckQueue', { ...HEALTHY, queueStuck: true }, 300],
])('%s is an incident once it has lasted, and not a look sooner', (cause, look, seconds) => {
  expect(simulate([look, seconds + 5])).toEqual({ restarts: [seconds], incidents: [cause] });
  expect(simulate([look, seconds], [HEALTHY, 5], [look, seconds])).toEqual({ restarts: [], incidents: [] });
});

test('an agent that is busy, or was stopped on purpose, is left alone', () => {
  const busy = { ...HEALTHY, workflowTasks: [{ workflow: 'router', age: 20 }] };
  expect(simulate([busy, 3600], ['stopped', 3600])).toEqual({ restarts: [], incidents: [] });
});

test('an outside Temporal that is down is told of, and costs no restart', () => {
  const look = { ...HEALTHY, queueStuck: true, temporalDown: { detail: '', embedded: false } };
  expect(simulate([look, 3600])).toEqual({ restarts: [], incidents: ['temporalDown'] });
});

test('an agent that cannot start is one incident, tried ever more rarely', () => {
  const { restarts, incidents } = simulate(['gone', 3200]);
  expect(incidents).toEqual(['dead']);
  expect(restarts.slice(1).map((time, index) => time - restarts[index])).toEqual([
    10, 20, 40, 80, 160, 320, 640, 900, 900,
  ]);
});

test('a death soon after a restart is the same incident, and one after a recovery is the next', () => {
  expect(simulate(['gone', 10], [HEALTHY, 30], ['gone', 10]).incidents).toHaveLength(1);
  expect(simulate(['gone', 10], [HEALTHY, 60], ['gone', 10]).incidents).toHaveLength(2);
});

test('whatever came before, a well agent is not restarted and a dead one is', () => {
  const look = fc.constantFrom<Observation>('gone', 'silent', 'starting', 'stopped', HEALTHY, {
    ...HEALTHY,
    queueStuck: true,
  });
  const periods = fc.array(
    fc.tuple(
      look,
      fc.integer({ min: 1, max: 80 }).map((looks) => looks * 5),
    ),
  );
  const property = fc.property(periods, (past) => {
    const before = simulate(...past).restarts.length;
    expect(simulate(...past, [HEALTHY, 1000]).restarts).toHaveLength(before);
    expect(simulate(...past, ['gone', 910]).restarts.length).toBeGreaterThan(before);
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
    isQueueStuck({
      paused: false,
      load: { queued: 1, running: 0 },
      sources: [health.github],
      sandbox: health.sandbox,
    }),
  ).toBe(expected);
});
