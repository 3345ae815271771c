import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { imageAddresses, visibleText } from '../../src/domain/trigger/visible-text.js';

test.each([
  ['A typo.<!-- hidden --> See', 'A typo. See'],
  ['a\r\n\r\n<!--\r\n\r\nhidden\r\n\r\n-->\r\nb', 'a\n\n\nb'],
  ['a\n\n<!-- hidden to the end', 'a'],
  ['> a <!-- hid\n> den --> b', '> a  b'],
  ['a <?hidden?> b', 'a  b'],
  ['\uFEFFhead\u200bing\u{E0041}\u202E\u00AD\x1b&#x200B;&#917569;', 'heading'],
  ['a\n\n[//]: # (hidden)', 'a'],
  ['a\n\n[^1]: hidden', 'a'],
  ['![hidden](a.png "hidden") [seen](/b "hidden") [](/hidden)', '![](a.png) [seen](/b)'],
  ['<img alt="hidden > still" src="a.png" data-x=hidden>', '<img src="a.png">'],
  ['```js hidden\ncode\n```', '```js\ncode\n```'],
  ['| a |\n| - |\n| b | hidden |', '| a |\n| - |\n| b |'],
  ['| a | b | c |\n|-|-|-|\n| ` | <!-- hidden --> | ` |', '| a | b | c |\n|-|-|-|\n| ` |  | ` |'],
  ['<!-- a | b\n-|-\nhidden -->', ''],
  ['<div>\n<!-- a\n\nhidden\n\n--> b', '<div>\n b'],
  [`a${'\u0301'.repeat(99)}`, `a${'\u0301'.repeat(30)}`],
  ['<div a" hidden>', '<div>'],
  ['![hidden][B]\n\n[b]: b.png "hidden"\n[b]: hidden', '![][b]\n\n[b]: b.png'],
  ['<!\u200b-- joined -->', ''],
])('%j is seen as %j', (text, seen) => expect(visibleText(text)).toBe(seen));

test.each([
  '`<!-- code -->`',
  '```html\n<!-- code -->\n<a title="b">\n```',
  '    <!-- indented -->',
  'a < b, List<String>',
  '👩‍💻 ❤️ 1️⃣ 👍🏽',
  'می\u200cخواهم',
  '[a][b]\n\n[b]: /c',
  '| a |\n| - |\n| `<b>` |',
])('%j stays as it is', (text) => expect(visibleText(text)).toBe(text));

test('what is seen has nothing more to hide', () => {
  const piece = fc.constantFrom(
    '<!--',
    '-->',
    '<',
    '>',
    '!',
    '\n',
    '\n\n',
    ' ',
    '`',
    '[',
    ']',
    '(',
    ')',
    ':',
    'a',
    '\u200b',
    '\uD83D',
    '> ',
  );
  const holds = (pieces: string[]) => {
    const seen = visibleText(pieces.join(''));
    expect([visibleText(seen), seen.includes('\u200b'), seen.isWellFormed()]).toEqual([seen, false, true]);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 20 }), holds), { seed: 1, numRuns: 500 });
});

test('images are found in Markdown and HTML, but not in code or comments', () => {
  const text =
    '![](a.png) ![][b] <img width=1 src="c.png?x=1&amp;y=2"> `![](d.png)` <!-- <img src="e.png"> -->\n\n[b]: b.png';
  expect(imageAddresses(text)).toEqual(['a.png', 'b.png', 'c.png?x=1&y=2']);
});

test.each([
  '[1][2][3]\n',
  '[',
  '<a ',
  '\n- [x] a file of the build',
  '\n| a | b |',
  '\n[0m[31m ERROR',
  '\n> quoted\nanswer',
])('a long paste of %j is read whole, without what is hidden after it', (unit) => {
  const text = `Why?\n\n${unit.repeat(60_000 / unit.length)}\n\nMend it.`;
  expect(visibleText(`${text}<!-- hidden -->`) === text).toBe(true);
});

test.each([
  ['nested too deep', `${'>'.repeat(500)} [a](b "hidden")`],
  ['too much work', `${'>#\nb\n'.repeat(2000)}![hidden](a.png)`],
  ['too long', `${'a '.repeat(100_000)}![hidden](a.png)`],
])('a text that is %s keeps both its ends, and says what became of the rest', (_, middle) => {
  const seen = visibleText(`Why?\n\n${middle}\n\nMend it.`);
  expect([seen.slice(0, 4), seen.slice(-8), seen.includes('hidden'), seen.includes('left out')]).toEqual([
    'Why?',
    'Mend it.',
    false,
    true,
  ]);
});
