import { describe, expect, test } from '@jest/globals';
import { recordCall, checkTurnLimits, NEW_TURN } from '../../../src/domain/ticket/turn.js';
import { limits } from './states.js';

describe('a turn halts', () => {
  const after = (calls) =>
    checkTurnLimits(
      calls.split('').reduce((turn, fingerprint) => recordCall(turn, {}, { fingerprint }, 0).turn, NEW_TURN),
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
    [{ answersWithoutCall: 3 }, 'failed'],
    [{ steps: 199, answersWithoutCall: 2 }, undefined],
  ])('with %j: %s', (turn, status) => expect(checkTurnLimits({ ...NEW_TURN, ...turn }, limits)?.status).toBe(status));
});
