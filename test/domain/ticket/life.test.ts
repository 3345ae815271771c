import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Limits } from '../../../src/domain/settings/limits.js';
import { capToTell } from '../../../src/domain/ticket/caps.js';
import { read, receive, waking } from '../../../src/domain/ticket/inbox.js';
import { mayMerge } from '../../../src/domain/ticket/merge.js';
import { freeName, safeName } from '../../../src/domain/ticket/name.js';
import { end, decideOutcome, endTurn, postOf } from '../../../src/domain/ticket/stage.js';
import { newPull, newTicketState } from '../../../src/domain/ticket/state.js';
import { afterAnswer, afterCall, beginTurn, countCall, haltOf, NEW_TURN } from '../../../src/domain/ticket/turn.js';

const byText = (a, b) => a.localeCompare(b);

const limits = Limits.parse({});

/** Applies the rules in the order that the workflow does, with the test as the Executor. */
class Ticket {
  state = newTicketState(1, 0);
  told = [];
  handedBack = [];
  capsTold = [];
  heads = 0;
  #ids = 0;

  get head() {
    return `h${this.heads}`;
  }

  hears(input) {
    const id = `t${++this.#ids}`;
    this.state = receive(this.state, { id, thread: 'here', pull: 2, head: this.head, ...input });
    return id;
  }

  /** Does what is due until the Executor is asked for a step. Says whether it is. */
  steps() {
    for (let cap; (cap = capToTell(this.state, limits)); this.state = cap.told) this.capsTold.push(cap.text);
    if (!this.state.turn) {
      const outcome = decideOutcome(this.state, limits, 0);
      if (outcome) this.ends(outcome);
      if (outcome || !waking(this.state, limits).length) return false;
      this.state = beginTurn(this.state, limits);
    }
    const { state, updates } = read(this.state, limits);
    this.state = afterAnswer(state, 1, 0);
    this.told.push(...updates.map(({ trigger }) => trigger));
    return true;
  }

  pushes(own = true) {
    const previous = this.head;
    this.heads++;
    this.state = afterCall(
      this.state,
      { effect: { kind: 'published', pull: 2, branch: 'b', own, head: this.head, previous } },
      0,
    );
  }

  reports(status) {
    const { state, outcome } = endTurn(this.state, status, limits, 0);
    this.state = state;
    if (outcome) this.ends(outcome);
  }

  ends(outcome) {
    const { state, unread } = end(this.state, outcome);
    this.state = state;
    this.handedBack.push(...unread);
  }

  /** Hears `input` and, if that wakes it, pushes a fix. */
  fixes(input) {
    this.hears(input);
    if (!this.steps()) return false;
    this.pushes();
    this.reports('ready');
    return true;
  }
}

function working() {
  const ticket = new Ticket();
  ticket.steps();
  return ticket;
}

function delivered() {
  const ticket = working();
  ticket.pushes();
  ticket.reports('ready');
  return ticket;
}

test('in any order of events: no fourth automated round, no step after a stop, no person’s message dropped', () => {
  const event = fc.oneof(
    {
      weight: 30,
      arbitrary: fc.constantFrom(
        'review',
        'inline',
        'failure',
        'success',
        'person',
        'context',
        'step',
        'step',
        'push',
        'push',
        'ready',
        'waiting',
      ),
    },
    { weight: 3, arbitrary: fc.constantFrom('question', 'blocked', 'dropped', 'closed', 'reopened', 'retry') },
    { weight: 1, arbitrary: fc.constantFrom('stop', 'merged', 'step', 'step') },
  );
  let capped = 0;
  fc.assert(
    fc.property(fc.array(event, { minLength: 40, maxLength: 120 }), (events) => {
      const ticket = delivered();
      const [people, reviewOf, heard] = [[], new Map(), new Set()];
      let [reviews, rounds, roundOpen, headsAtStop] = [0, 0, false, undefined];

      const step = () => {
        const [from, withPerson] = [
          ticket.told.length,
          ticket.state.inbox.some(({ kind }) => ['person', 'retry'].includes(kind)),
        ];
        if (!ticket.steps()) return false;
        // Counted apart from the rules: a new review that reaches the Executor with no round open and no person beside it.
        const fresh = ticket.told
          .slice(from)
          .flatMap((id) => reviewOf.get(id) ?? [])
          .filter((review) => !heard.has(review));
        if (fresh.length && !roundOpen && !(withPerson && rounds >= 3)) [rounds, roundOpen] = [rounds + 1, true];
        for (const review of fresh) heard.add(review);
        return true;
      };

      for (const kind of events) {
        if (kind === 'review' || kind === 'inline') {
          const review = `r${kind === 'review' ? ++reviews : reviews}`;
          reviewOf.set(ticket.hears({ kind: 'review', review }), review);
        } else if (kind === 'person') people.push(ticket.hears({ kind }));
        else if (kind === 'stop') [headsAtStop] = [ticket.heads, ticket.ends('stopped')];
        else if (kind === 'step') step();
        else if (['push', 'ready', 'waiting', 'question', 'blocked', 'dropped'].includes(kind)) {
          if (!ticket.state.turn && !step()) continue;
          if (kind === 'push') ticket.pushes();
          else ticket.reports(kind);
          roundOpen = false;
        } else ticket.hears({ kind });
      }
      step();

      expect(rounds).toBeLessThanOrEqual(3);
      expect(ticket.state.pulls[0].reviewRounds).toBe(rounds);
      expect(ticket.capsTold.filter((text) => text.includes('review')).length).toBeLessThanOrEqual(1);
      if (ticket.state.pulls[0].capTold) capped++;
      if (headsAtStop !== undefined) expect([ticket.heads, ticket.state.outcome]).toEqual([headsAtStop, 'stopped']);
      else
        expect([...ticket.told, ...ticket.handedBack].filter((id) => people.includes(id)).sort(byText)).toEqual(
          people.sort(byText),
        );
    }),
    { seed: 3, numRuns: 500 },
  );
  expect(capped).toBeGreaterThan(50);
});

describe('review rounds', () => {
  test('end at three, with one comment, and people are never capped', () => {
    const ticket = delivered();
    expect([1, 2, 3, 4, 5].map((review) => ticket.fixes({ kind: 'review', review }))).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
    expect([
      ticket.fixes({ kind: 'person' }),
      ticket.fixes({ kind: 'review', review: 6 }),
      ticket.capsTold.length,
    ]).toEqual([true, false, 1]);
  });

  test('count a review once, though its inline comments come late', () => {
    const ticket = delivered();
    for (const review of ['a', 'a', 'a']) ticket.fixes({ kind: 'review', review });
    expect(ticket.state.pulls[0].reviewRounds).toBe(1);
  });
});

describe('CI fixes', () => {
  const failures = (ticket, count) => Array.from({ length: count }, () => ticket.fixes({ kind: 'failure' }));

  test('end at three in a row, until a person writes', () => {
    const ticket = delivered();
    expect(failures(ticket, 5)).toEqual([true, true, true, false, false]);
    expect([ticket.fixes({ kind: 'person' }), ticket.capsTold.length]).toEqual([true, 1]);
    expect(failures(ticket, 4)).toEqual([true, true, true, false]);
  });

  test('start again after a head that passed', () => {
    const ticket = delivered();
    failures(ticket, 3);
    ticket.hears({ kind: 'success' });
    ticket.fixes({ kind: 'review', review: 'a' });
    expect(failures(ticket, 4)).toEqual([true, true, true, false]);
  });

  test('are not reset by a quick check that passes before a slow one fails', () => {
    const ticket = delivered();
    const fixed = [1, 2, 3, 4].map(() => ticket.hears({ kind: 'success' }) && ticket.fixes({ kind: 'failure' }));
    expect(fixed).toEqual([true, true, true, false]);
  });

  test('ignore an older head, and for a guest any head that it did not push', () => {
    expect(delivered().fixes({ kind: 'failure', head: 'h0' })).toBe(false);
    const guest = working();
    guest.pushes(false);
    guest.reports('ready');
    expect([guest.fixes({ kind: 'failure', head: 'theirs' }), guest.fixes({ kind: 'failure' })]).toEqual([false, true]);
  });
});

describe('a Report', () => {
  test.each([
    ['waiting', 'waiting', 'awaiting-review'],
    ['question', 'awaiting-answer', 'awaiting-answer'],
    ['ready', 'completed', 'awaiting-review'],
    ['blocked', 'blocked', 'blocked'],
    ['failed', 'failed', 'failed'],
    ['dropped', 'dropped', 'dropped'],
  ])('of %s leaves it %s, or %s with a ready pull request', (status, ...expected) => {
    const [bare, open] = [working(), delivered()];
    open.hears({ kind: 'person' });
    open.steps();
    for (const ticket of [bare, open]) ticket.reports(status);
    expect([bare, open].map(({ state }) => state.outcome ?? state.stage)).toEqual(expected);
  });

  test('of ready ends a guest that pushed nothing', () => {
    const guest = working();
    guest.state.pulls = [newPull({ number: 2, branch: 'b', own: false })];
    guest.reports('ready');
    expect(guest.state.outcome).toBe('completed');
  });

  test('of ready is posted for a person or a new link, and not after a reply or for a bot', () => {
    const posted = (input, effect) => {
      const ticket = delivered();
      ticket.hears(input);
      ticket.steps();
      return postOf(afterCall(ticket.state, { effect }, 0), 'ready', true);
    };
    expect(posted({ kind: 'person' })).toEqual({ links: [] });
    expect(posted({ kind: 'person' }, { kind: 'replied' })).toBeUndefined();
    expect(posted({ kind: 'failure' })).toBeUndefined();
    expect(posted({ kind: 'person' }, { kind: 'published', pull: 3, own: true, head: 'x' })).toEqual({ links: [3] });
  });

  test('of waiting keeps the slot for a job, whose end wakes it; after any other, the end wakes nobody', () => {
    const woken = ['waiting', 'question'].map((status) => {
      const ticket = working();
      ticket.state = afterCall(ticket.state, { effect: { kind: 'jobRunning', job: 'j' } }, 0);
      ticket.reports(status);
      const { stage } = ticket.state;
      ticket.hears({ kind: 'job', id: 'j' });
      return [stage, ticket.steps()];
    });
    expect(woken).toEqual([
      ['working', true],
      ['awaiting-answer', false],
    ]);
  });
});

test('a turn that fails before reading its message does not begin again by itself, and loses nothing', () => {
  const ticket = delivered();
  const id = ticket.hears({ kind: 'person' });
  ticket.state = beginTurn(ticket.state, limits);
  ticket.reports('failed');
  expect(ticket.steps()).toBe(false);
  ticket.hears({ kind: 'retry' });
  ticket.steps();
  expect(ticket.told).toContain(id);
});

test('a flood of context stays bounded, and a repeated delivery counts once', () => {
  const ticket = delivered();
  for (let count = 0; count < 1000; count++) ticket.hears({ kind: 'context', trusted: false });
  for (const id of ['same', 'same']) ticket.hears({ kind: 'person', id });
  expect(ticket.state.inbox.length).toBe(51);
});

test('a Ticket ends with its pull request, its issue, or thirty idle days', () => {
  const after = (ticket, input) => ticket.hears(input) && decideOutcome(ticket.state, limits, 0);
  const asking = working();
  asking.reports('question');
  expect([after(delivered(), { kind: 'merged' }), after(delivered(), { kind: 'closed' })]).toEqual([
    'merged',
    'closed',
  ]);
  expect([
    after(asking, { kind: 'closed', pull: undefined }),
    after(delivered(), { kind: 'closed', pull: undefined }),
  ]).toEqual(['closed', undefined]);
  expect([29, 30].map((days) => decideOutcome(delivered().state, limits, days * 86_400_000))).toEqual([
    undefined,
    'closed',
  ]);
});

describe('a turn halts', () => {
  const after = (calls) =>
    haltOf(
      calls.split('').reduce((turn, call) => countCall(turn, call, 0), NEW_TURN),
      limits,
    )?.status;

  test('at the tenth same call, also in a loop of several, and not amid other work', () => {
    expect([after('a'.repeat(9)), after('a'.repeat(10)), after('ab'.repeat(11))]).toEqual([
      undefined,
      'blocked',
      'blocked',
    ]);
    expect(after('bcdefghijklmnop'.replace(/./g, 'a$&'))).toBeUndefined();
  });

  test.each([
    [{ steps: 200 }, 'blocked'],
    [{ workedMs: 7_200_000 }, 'blocked'],
    [{ silences: 3 }, 'failed'],
    [{ steps: 199, silences: 2 }, undefined],
  ])('with %j: %s', (turn, status) => expect(haltOf({ ...NEW_TURN, ...turn }, limits)?.status).toBe(status));
});

test('a merge needs every condition', () => {
  const facts = { state: 'open', draft: false, changedLines: 199, checksPassed: true, approved: true };
  const changes = [
    {},
    { state: 'closed' },
    { draft: true },
    { changedLines: 200 },
    { checksPassed: false },
    { approved: false },
  ];
  expect(changes.map((change) => mayMerge({ ...facts, ...change }))).toEqual([true, false, false, false, false, false]);
});

test('any suggestion becomes a safe, free name', async () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', size: 'large' }), (text) =>
      /^[a-z0-9]+(-[a-z0-9]+)*$/.test(safeName(text)),
    ),
    { seed: 2 },
  );
  expect(['../x', '', 'Fix Café!'].map(safeName)).toEqual(['x', 'work', 'fix-cafe']);
  expect(await freeName('a', async (name) => ['a', 'a-2'].includes(name))).toBe('a-3');
});
