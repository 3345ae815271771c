import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { withCapPostIfDue } from '../../../src/domain/ticket/caps.js';
import { endTicket, decideOutcome } from '../../../src/domain/ticket/stage.js';
import { delivered, firstStep, receive, isWoken, limits, push, report, step } from './states.js';

const REPORTS = ['ready', 'waiting', 'question', 'blocked', 'dropped'];

const among = (weight, names) => ({ weight, arbitrary: fc.constantFrom(...names.split(' ')) });
const event = fc.oneof(
  among(90, 'review review inline failure success person context step step step step push push ready waiting announce'),
  among(9, 'question blocked dropped closed reopened retry end end'),
  among(1, 'stop merged'),
);

/** Applies the one rule that `name` stands for, if it can apply. The events, not this, choose the order. */
function apply(state, name, input) {
  if (name === 'stop') return endTicket(state, 'stopped', 0);
  if (name === 'announce') return withCapPostIfDue(state, limits) ?? state;
  if (name === 'step') return state.turn ? step(state) : isWoken(state) ? firstStep(state) : state;
  if (name === 'push') return state.turn ? push(state) : state;
  if (REPORTS.includes(name)) return report(state, name);
  if (name !== 'end') return receive(state, { kind: name === 'inline' ? 'review' : name, ...input });
  const outcome = !state.turn && !state.outcome && decideOutcome(state, limits, 0);
  return outcome ? endTicket(state, outcome, 0) : state;
}

/** Each event, with the states around it and the Triggers that it brought to the Executor. */
function play(names) {
  let [state, reviews] = [delivered(), 0];
  return names.map((name, index) => {
    const [before, id, review] = [state, `t${index}`, `r${name === 'review' ? ++reviews : reviews}`];
    const after = (state = apply(before, name, { id, review }));
    const told = after.steps > before.steps ? after.pendingUpdates.map(({ trigger }) => trigger) : [];
    return { name, id, review, before, after, told };
  });
}

function inAnyOrder(check) {
  const events = fc.array(event, { minLength: 40, maxLength: 160, size: 'max' });
  fc.assert(
    fc.property(events, (names) => void check(play(names))),
    { seed: 3, numRuns: 300 },
  );
}

/** Counted apart from the rules: a new review that reaches the Executor with no round open and no person beside it. */
function roundsIn(moves) {
  const isReview = ({ name }) => name === 'review' || name === 'inline';
  const reviewOf = new Map(moves.filter(isReview).map(({ id, review }) => [id, review]));
  const heard = new Set();
  let [rounds, isOpen] = [0, false];
  for (const { name, before, told } of moves) {
    const fresh = told.flatMap((id) => reviewOf.get(id) ?? []).filter((review) => !heard.has(review));
    const withPerson = before.inbox.some(({ kind }) => kind === 'person' || kind === 'retry');
    if (fresh.length && !isOpen && !(withPerson && rounds >= 3)) [rounds, isOpen] = [rounds + 1, true];
    for (const review of fresh) heard.add(review);
    if (name === 'push' || REPORTS.includes(name)) isOpen = false;
  }
  return rounds;
}

test('in any order of events there is no fourth automated round, and the cap is told at most once', () => {
  let capped = 0;
  inAnyOrder((moves) => {
    const { pulls, outbox } = moves.at(-1).after;
    expect(roundsIn(moves)).toBeLessThanOrEqual(3);
    expect(pulls[0].reviewRounds).toBe(roundsIn(moves));
    expect(outbox.filter(({ say }) => String(say).includes('review rounds')).length).toBeLessThanOrEqual(1);
    if (pulls[0].capAnnounced) capped++;
  });
  expect(capped).toBeGreaterThan(50);
});

test('in any order of events there is no step, push or post after a stop', () => {
  let stopped = 0;
  inAnyOrder((moves) => {
    const stop = moves.find(({ name }) => name === 'stop');
    if (!stop) return;
    const { steps, pulls, posts } = stop.before;
    expect(moves.at(-1).after).toMatchObject({ outcome: 'stopped', turn: null, outbox: [], steps, pulls, posts });
    stopped++;
  });
  expect(stopped).toBeGreaterThan(50);
});

test('in any order of events a person’s message is read once, handed back, or still due to wake the Ticket', () => {
  let handedBack = 0;
  inAnyOrder((moves) => {
    if (moves.some(({ name }) => name === 'stop')) return;
    const people = moves.filter(({ name }) => name === 'person').map(({ id }) => id);
    const unread = moves.flatMap(({ before, after }) => (after.cleanUp === before.cleanUp ? [] : after.cleanUp.unread));
    const last = moves.at(-1).after;
    const due = isWoken(last) ? last.inbox.map(({ id }) => id) : [];
    const seen = [...moves.flatMap(({ told }) => told), ...unread, ...due].filter((id) => people.includes(id));
    expect([seen.length, new Set(seen)]).toEqual([people.length, new Set(people)]);
    handedBack += unread.length;
  });
  expect(handedBack).toBeGreaterThan(0);
});
