import { describe, expect, test } from '@jest/globals';
import { withCapPostIfDue } from '../../../src/domain/ticket/caps.js';
import { delivered, fix, receive, isWoken, limits, push, report, working } from './states.js';

const FAILURE = { kind: 'failure' };
const review = (name) => ({ kind: 'review', review: name });

/** The state once each input has had its fix. Each must wake the Ticket. */
function afterFixing(start, inputs) {
  return inputs.reduce((state, input) => {
    const heard = receive(state, input);
    expect(isWoken(heard)).toBe(true);
    return fix(heard);
  }, start);
}

const afterThreeFailures = (state) => afterFixing(state, [FAILURE, FAILURE, FAILURE]);

describe('review rounds', () => {
  test('end at three, with one comment, and people are never capped', () => {
    const third = afterFixing(delivered(), ['a', 'b', 'c'].map(review));
    const capped = withCapPostIfDue(receive(third, review('d')), limits);
    expect(withCapPostIfDue(third, limits)).toBeUndefined();
    expect(capped.outbox.at(-1)).toMatchObject({ to: 2, say: expect.stringContaining('3 automated review rounds') });

    const fifth = receive(capped, review('e'));
    const sixth = receive(afterFixing(fifth, [{ kind: 'person' }]), review('f'));
    expect([capped, fifth, sixth].map(isWoken)).toEqual([false, false, false]);
    expect([withCapPostIfDue(fifth, limits), withCapPostIfDue(sixth, limits)]).toEqual([undefined, undefined]);
  });

  test('count a review once, though its inline comments come late', () => {
    expect(afterFixing(delivered(), ['a', 'a', 'a'].map(review)).pulls[0].reviewRounds).toBe(1);
  });
});

describe('CI fixes', () => {
  test('end at three in a row, with one comment, until a person writes', () => {
    const capped = withCapPostIfDue(receive(afterThreeFailures(delivered()), FAILURE), limits);
    expect(capped.outbox.at(-1)).toMatchObject({ to: 2, say: expect.stringContaining('3 fixes in a row') });
    const fifth = receive(capped, FAILURE);
    expect([isWoken(capped), isWoken(fifth), withCapPostIfDue(fifth, limits)]).toEqual([false, false, undefined]);
    expect(isWoken(receive(afterThreeFailures(afterFixing(fifth, [{ kind: 'person' }])), FAILURE))).toBe(false);
  });

  test('start again after a head that passed', () => {
    const passed = receive(afterThreeFailures(delivered()), { kind: 'success' });
    expect(isWoken(receive(afterThreeFailures(afterFixing(passed, [review('a')])), FAILURE))).toBe(false);
  });

  test('are not reset by a quick check that passes before a slow one fails', () => {
    const third = [1, 2, 3].reduce((state) => afterFixing(receive(state, { kind: 'success' }), [FAILURE]), delivered());
    expect(isWoken(receive(receive(third, { kind: 'success' }), FAILURE))).toBe(false);
  });

  test('ignore an older head, and for a guest any head that it did not push', () => {
    expect(isWoken(receive(delivered(), { ...FAILURE, head: 'h0' }))).toBe(false);
    const guest = report(push(working(), false), 'ready');
    expect([receive(guest, { ...FAILURE, head: 'theirs' }), receive(guest, FAILURE)].map(isWoken)).toEqual([
      false,
      true,
    ]);
  });
});
