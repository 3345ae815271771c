import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { MockActivityEnvironment } from '@temporalio/testing';
import { LongWork } from '../../src/activities/long-work.js';
import { RetryableError } from '../../src/domain/errors.js';

const MINUTE = 60_000;
let longWork, begun;

beforeEach(() => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
  [longWork, begun] = [new LongWork(), []];
});
afterEach(() => jest.useRealTimers());

const work = (signal) => new Promise((resolve, reject) => begun.push({ signal, resolve, reject }));

/** One attempt of an activity. `outcome` is its result or its error. */
async function attempt(key = 'answer', ticket?) {
  const activity = new MockActivityEnvironment({ startToCloseTimeoutMs: 60 * MINUTE });
  const outcome = activity.run(() => longWork.run(key, work, ticket).catch((error) => error));
  await new Promise(setImmediate);
  return {
    outcome,
    async end(reason, details) {
      activity.cancel(reason, details);
      await outcome;
    },
  };
}

const missHeartbeats = (one) => one.end('NOT_FOUND', { notFound: true });

test('a retried attempt joins the work under way, and does not start it again', async () => {
  await missHeartbeats(await attempt());
  jest.advanceTimersByTime(MINUTE);
  const retried = await attempt();
  jest.advanceTimersByTime(10 * MINUTE);
  begun[0].resolve('Done.');
  expect([await retried.outcome, begun.length, begun[0].signal.aborted]).toEqual(['Done.', 1, false]);
});

test('work goes on for a retry that came before the first attempt heard of its end', async () => {
  const [first, second] = [await attempt(), await attempt()];
  await missHeartbeats(first);
  jest.advanceTimersByTime(10 * MINUTE);
  begun[0].resolve('Done.');
  expect([await second.outcome, begun.length]).toEqual(['Done.', 1]);
});

test('work that no attempt comes back for is given up', async () => {
  await missHeartbeats(await attempt());
  jest.advanceTimersByTime(2 * MINUTE);
  expect(begun[0].signal.reason).toBeInstanceOf(RetryableError);
});

test.each([
  ['CANCELLED', { cancelRequested: true }],
  ['WORKER_SHUTDOWN', { workerShutdown: true }],
])('work is given up at once on %s', async (reason, details) => {
  await (await attempt()).end(reason, details);
  expect(begun[0].signal.aborted).toBe(true);
});

test('work that failed is begun again', async () => {
  const first = await attempt();
  begun[0].reject(new RetryableError('Bad gateway.'));
  expect(await first.outcome).toMatchObject({ message: 'Bad gateway.' });
  await attempt();
  expect(begun).toHaveLength(2);
});

test('work ends at the time limit of the attempt that began it, though it ignores its signal', async () => {
  await missHeartbeats(await attempt());
  const retried = await attempt();
  jest.advanceTimersByTime(60 * MINUTE);
  expect(await retried.outcome).toMatchObject({ message: 'It had not ended after 60 minutes.' });
});

test('one Ticket’s work can be given up alone, or all', async () => {
  for (const [key, ticket] of [['a', 1], ['b', 2], ['c']]) await attempt(key, ticket);
  const aborted = () => begun.map(({ signal }) => signal.aborted);
  longWork.abandon(1);
  expect(aborted()).toEqual([true, false, false]);
  longWork.abandon();
  expect(aborted()).toEqual([true, true, true]);
});
