import { afterEach, expect, jest, test } from '@jest/globals';
import { Secrets } from '../../src/domain/text/secrets.js';

const HOUR_MS = 3_600_000;
afterEach(() => jest.useRealTimers());

test('a year of hourly tokens leaves only the latest known, beside the lasting secrets', () => {
  jest.useFakeTimers();
  const secrets = new Secrets();
  secrets.add('the-lasting-key');
  const versions = new Set();
  for (let hour = 0; hour < 8760; hour++) {
    jest.advanceTimersByTime(HOUR_MS);
    secrets.add(`token-${hour}-x`, Date.now() + HOUR_MS);
    // As git adds the token that it is lent.
    secrets.add(`token-${hour}-x`);
    versions.add(secrets.version);
  }
  expect(secrets.mask('the-lasting-key token-8759-x token-8758-x token-1-x')).toBe(
    '[secret] [secret] [secret] token-1-x',
  );
  expect([secrets.forms.length, versions.size]).toEqual([8, 8760]);
});

test('a token that is given out again with a longer life stays known', () => {
  jest.useFakeTimers();
  const secrets = new Secrets();
  secrets.add('the-same-token', Date.now() + HOUR_MS);
  secrets.add('the-same-token', Date.now() + 9 * HOUR_MS);
  jest.advanceTimersByTime(5 * HOUR_MS);
  secrets.add('another-secret');
  expect(secrets.mask('the-same-token')).toBe('[secret]');
});
