import { describe, expect, test } from '@jest/globals';
import { findUnconfirmedChecks, recordChecksSought } from '../../../src/domain/ticket/awaited-checks.js';
import {
  afterPost,
  recordEnding,
  decideOutcome,
  endTicket,
  planReportPost,
  nextDeadline,
} from '../../../src/domain/ticket/stage.js';
import { newPull } from '../../../src/domain/ticket/state.js';
import {
  delivered,
  firstStep,
  fix,
  push,
  receive,
  isWoken,
  limits,
  report,
  step,
  withEffect,
  working,
} from './states.js';

describe('a Report', () => {
  test.each([
    ['waiting', 'waiting', 'awaiting-review'],
    ['question', 'awaiting-answer', 'awaiting-answer'],
    ['ready', 'completed', 'awaiting-review'],
    ['blocked', 'blocked', 'blocked'],
    ['failed', 'failed', 'failed'],
    ['dropped', 'dropped', 'dropped'],
  ])('of %s leaves it %s, or %s with a ready pull request', (status, ...expected) => {
    const after = [working(), firstStep(receive(delivered(), { kind: 'person' }))].map((state) =>
      report(state, status),
    );
    expect(after.map(({ outcome, stage }) => outcome ?? stage)).toEqual(expected);
  });

  test('of ready ends a guest that pushed nothing', () => {
    const guest = { ...working(), pulls: [newPull({ number: 2, branch: 'b', own: false })] };
    expect(report(guest, 'ready').outcome).toBe('completed');
  });

  test('of ready is posted for a person or a new link, and not for a bot', () => {
    const posted = (input, effect) =>
      planReportPost(withEffect(firstStep(receive(delivered(), input)), effect), 'ready', true);
    expect(posted({ kind: 'person' })).toEqual({ links: [] });
    expect(posted({ kind: 'failure' })).toBeUndefined();
    expect(posted({ kind: 'person' }, { kind: 'published', pull: 3, own: true, head: 'x' })).toEqual({ links: [3] });
  });

  test('of ready is posted once CI has passed, if the person has had only `waiting` so far', () => {
    const waiting = report(push(firstStep(receive(delivered(), { kind: 'person' }))), 'waiting');
    const answered = report(firstStep(receive(waiting, { kind: 'success' })), 'ready');
    const fixed = fix(receive(answered, { kind: 'failure' }));
    expect([waiting, answered, fixed].map(({ posts }) => posts)).toEqual([1, 2, 2]);
  });

  test.each([
    ['waiting', 0, 1],
    ['ready', 0, 1],
    ['question', 1, 0],
    ['blocked', 1, 0],
    ['failed', 1, 0],
    ['dropped', 1, 0],
  ])('of %s after CI alone makes %i comments and %i lines in the status comment', (status, ...expected) => {
    const state = report(firstStep(receive(delivered(), { kind: 'failure' })), status);
    expect([state.posts - 1, state.summaries.length]).toEqual(expected);
  });

  test.each([
    ['question', undefined],
    ['blocked', undefined],
    ['failed', undefined],
    ['waiting', 'merged'],
    ['ready', 'merged'],
  ])('of %s after a merge ends the Ticket as %s', (status, outcome) => {
    const ended = endTicket(receive(delivered(), { kind: 'merged' }), 'merged', 0);
    const state = report(firstStep(receive(ended, { kind: 'person' })), status);
    expect(decideOutcome(state, limits, 0)).toBe(outcome);
    expect(decideOutcome(receive(state, { kind: 'closed', pull: undefined }), limits, 0)).toBe('merged');
    expect(decideOutcome(state, limits, 30 * 86_400_000)).toBeDefined();
  });

  test.each([
    ['waiting', 'success', true],
    ['waiting', 'finished', true],
    ['waiting', 'context', false],
    ['ready', 'success', false],
    ['question', 'finished', false],
  ])('of %s, and then the input %s, wakes it: %s', (status, kind, expected) => {
    const state = report(push(working()), status);
    expect(isWoken(receive(state, { kind }))).toBe(expected);
    expect(isWoken(receive(state, { kind, head: 'h0' }))).toBe(false);
  });

  test.each([
    [['review', 'first', 'second'], 'review'],
    [['first', 'second'], 'second'],
  ])('on the parts %j of a person’s review answers %s', (ids, expected) => {
    const read = ids.reduce((state, id) => receive(state, { kind: 'person', id, review: 'review' }), delivered());
    const state = report(firstStep(read), 'ready');
    expect([state.outbox.at(-1).to.id, state.replyTo.id]).toEqual([expected, 'second']);
  });

  test('of waiting is no way around the cap on CI fixes', () => {
    let state = delivered();
    for (let round = 0; round < limits.ciRounds; round++)
      state = report(push(firstStep(receive(state, { kind: 'failure' }))), 'waiting');
    expect(isWoken(receive(receive(state, { kind: 'failure' }), { kind: 'finished' }))).toBe(false);
    expect(isWoken(receive(state, { kind: 'success' }))).toBe(true);
  });

  test.each([
    ['waiting', 'working', true],
    ['question', 'awaiting-answer', false],
  ])('of %s with a job running leaves it %s, and the job’s end wakes it: %s', (status, ...expected) => {
    const state = report(withEffect(working(), { kind: 'jobRunning', job: 'j' }), status);
    expect([state.stage, isWoken(receive(state, { kind: 'job', id: 'j' }))]).toEqual(expected);
  });
});

test('a Ticket ends with its pull request, its issue, or thirty idle days', () => {
  const after = (state, input) => decideOutcome(receive(state, input), limits, 0);
  const issueClosed = { kind: 'closed', pull: undefined };
  expect(['merged', 'closed'].map((kind) => after(delivered(), { kind }))).toEqual(['merged', 'closed']);
  expect(after(report(working(), 'question'), issueClosed)).toBe('closed');
  expect(after(delivered(), issueClosed)).toBeUndefined();
  expect([29, 30].map((days) => decideOutcome(delivered(), limits, days * 86_400_000))).toEqual([undefined, 'closed']);
});

test('a Ticket rests until it is idle or its jobs are overdue, and is not idle while it waits for them', () => {
  const withJob = (status) => report(withEffect(working(), { kind: 'jobRunning', job: 'j' }), status);
  const soonIdle = { ...limits, idleDays: 1 / 86_400 };
  expect([delivered(), withJob('question')].map((state) => nextDeadline(state, limits))).toEqual([
    30 * 86_400_000,
    1_800_000,
  ]);
  expect(['question', 'waiting'].map((status) => nextDeadline(withJob(status), soonIdle))).toEqual([1000, 1_800_000]);
});

test('a Ticket whose question is refused is blocked, since no answer can come', () => {
  const asking = report(working(), 'question');
  const stageAfter = (refusal) => afterPost(asking, asking.outbox[0].key, refusal).stage;
  expect([stageAfter(undefined), stageAfter('It is locked.')]).toEqual(['awaiting-answer', 'blocked']);
});

test('a Ticket that a rule started says that it drops the work once a person has written to it', () => {
  expect(planReportPost(working(), 'dropped', false)).toBeUndefined();
  expect(planReportPost(step(receive(working(), { kind: 'person' })), 'dropped', false)).toEqual({ links: [] });
});

test.each(['progress', 'waiting'])(
  'a summary of %s that was called private never reaches a status comment',
  (status) => {
    const summariesAfter = (effect) => {
      const state = withEffect(working(), { kind: 'reported', status, ...effect });
      const { ending } = state.turn.step;
      return (ending ? recordEnding(state, ending, true) : state).summaries.length;
    };
    expect([summariesAfter({}), summariesAfter({ isPrivate: true })]).toEqual([1, 0]);
  },
);

describe('a wait for checks', () => {
  test.each(['success', 'failure', 'finished'])('that a guest ran again ends with their %s', (kind) => {
    const guest = { ...working(), pulls: [newPull({ number: 2, branch: 'b', own: false })] };
    const wakes = (state) => isWoken(receive(report(state, 'waiting'), { kind }));
    expect([wakes(guest), wakes(withEffect(guest, { kind: 'reran', pull: 2, head: 'h0' }))]).toEqual([false, true]);
  });

  test('ends after three minutes if there are none, once for each head', () => {
    const waiting = report(push(working()), 'waiting');
    const checks = findUnconfirmedChecks(waiting);
    expect([checks, nextDeadline(waiting, limits)]).toEqual([{ pull: 2, head: 'h1', dueAt: 180_000 }, 180_000]);
    expect(isWoken(recordChecksSought(waiting, checks, true))).toBe(false);
    const told = recordChecksSought(waiting, checks, false);
    expect(isWoken(told)).toBe(true);
    const again = report(firstStep(told), 'waiting');
    expect([isWoken(again), findUnconfirmedChecks(again)]).toEqual([false, undefined]);
  });

  test('is left alone when nobody is owed a word', () => {
    const fixing = push(firstStep(receive(delivered(), { kind: 'failure' })));
    expect(findUnconfirmedChecks(report(fixing, 'waiting'))).toBeUndefined();
  });
});
