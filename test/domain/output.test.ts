import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stripTerminalCodes, formatOutput } from '../../src/domain/executor/output.js';

test('text stays as it is, without a terminal’s colours', () => {
  expect(formatOutput({ start: Buffer.from('\x1b[31m失败\x1b[0m\t😀\r\n') }, 'log')).toBe('失败\t😀\r\n');
});

test('a cut inside a character leaves no trace of that character, and points to the rest', () => {
  const bytes = Buffer.from('😀'.repeat(4));
  for (const cut of [5, 6, 7]) {
    const text = formatOutput({ start: bytes.subarray(0, cut), end: bytes.subarray(-cut) }, '/jobs/1-0.log');
    expect(text).toMatch(/^😀\n\[….*\/jobs\/1-0\.log.*…\]\n😀$/u);
  }
});

test('any bytes give valid text with no NUL, no longer than they are', () => {
  fc.assert(
    fc.property(fc.uint8Array({ size: 'medium' }), (start) => {
      const text = formatOutput({ start }, 'log');
      return text.isWellFormed() && !text.includes('\0') && text.length <= start.length;
    }),
    { seed: 1 },
  );
});

test('colours, links and character sets leave only their text', () => {
  const link = '\x1b]8;;https://example.com\x1b\\docs\x1b]8;;\x07';
  expect(stripTerminalCodes(`\x1b[1;38:5:9mred\x1b(B\x1b[m ${link}`)).toBe('red docs');
});
