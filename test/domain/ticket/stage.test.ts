import { describe, expect, test } from '@jest/globals';
import { afterPost, decideOutcome, planReportPost, nextDeadline } from '../../../src/domain/ticket/stage.js';
import { newPull } from '../../../src/domain/ticket/state.js';
import { delivered, firstStep, receive, isWoken, limits, report, withEffect, working } from './states.js';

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

  test('of ready is posted for a person or a new link, and not after a reply or for a bot', () => {
    const posted = (input, effect) =>
      planReportPost(withEffect(firstStep(receive(delivered(), input)), effect), 'ready', true);
    expect(posted({ kind: 'person' })).toEqual({ links: [] });
    expect(posted({ kind: 'person' }, { kind: 'replied' })).toBeUndefined();
    expect(posted({ kind: 'failure' })).toBeUndefined();
    expect(posted({ kind: 'person' }, { kind: 'published', pull: 3, own: true, head: 'x' })).toEqual({ links: [3] });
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
