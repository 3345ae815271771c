import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { applyEdit } from '../../src/domain/executor/edit.js';

test.each([
  ['CRLF', 'a\r\nb\r\nc\r\n', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc\r\n', 'utf8'],
  ['CRLF, at its last line', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc', 'utf8'],
  ['CRLF, from a line end', 'a\r\nb\r\n', '\nb', '', 'a\r\n', 'utf8'],
  ['LF, given CRLF', 'a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n', 'utf8'],
  ['mixed', 'a\nb\r\nc\n', 'b', 'x\ny', 'a\nx\r\ny\r\nc\n', 'utf8'],
  ['BOM', '\uFEFFa\n', 'a', '$& 😀', '\uFEFF$& 😀\n', 'utf8'],
  ['Latin-1', 'café olé\n', 'olé', 'señor', 'café señor\n', 'latin1'],
])('only the named text changes in a file that is %s', (_, file, old, replacement, expected, encoding) => {
  expect(applyEdit(Buffer.from(file, encoding), old, replacement)).toEqual(Buffer.from(expected, encoding));
});

test.each([
  [Buffer.from('a'), 'b', 'x', 'matches nothing'],
  [Buffer.from('a a'), 'a', 'x', 'more than once'],
  [Buffer.from('aaa'), 'aa', 'x', 'more than once'],
  [Buffer.from('😀'), '\ud83d', 'x', 'matches nothing'],
  [Buffer.from('é', 'latin1'), 'é', '中', 'Latin-1 lacks'],
  [Buffer.from('a', 'utf16le'), 'a', 'x', 'UTF-16'],
])('an edit that cannot be made says why (%#)', (file, old, replacement, cause) => {
  expect(() => applyEdit(file, old, replacement)).toThrow(cause);
});

test('the bytes around an edit stay, whatever they are', () => {
  const bytes = fc.array(fc.constantFrom(10, 13, 97, 0xc3, 0xa9, 0xff, 0x80)).map((values) => Buffer.from(values));
  const around = (before, text, after) => Buffer.concat([before, Buffer.from(text), after]);
  fc.assert(
    fc.property(bytes, bytes, (before, after) => {
      expect(applyEdit(around(before, 'OLD', after), 'OLD', 'NEWER')).toEqual(around(before, 'NEWER', after));
    }),
    { seed: 1 },
  );
});
