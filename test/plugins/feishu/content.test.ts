import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { visibleCharacters } from '../../../src/domain/trigger/visible-text.js';
import { readContent, richText } from '../../../src/plugins/feishu/content.js';

const mentions = [
  { key: '@_user_1', id: 'ou_bot', name: 'Widget Helper' },
  { key: '@_user_10', id: 'ou_bo', name: 'Bo $& Chen' },
];
const read = (type, body) => readContent({ type, content: JSON.stringify(body), mentions }, ['ou_bot']);

test.each([
  ['请@_user_1修复', '请@agent修复', 'agent'],
  ['@_user_10 ask @_user_1', '@Bo $& Chen ask @agent', 'agent'],
  [' @_user_10 have a look', '@Bo $& Chen have a look', 'other'],
  ['thanks @_user_10', 'thanks @Bo $& Chen', 'nobody'],
  ['@_all lunch', '@all lunch', 'nobody'],
  ['@agent typed by hand', '@agent typed by hand', 'nobody'],
  ['@_user_7 is no mention', '@_user_7 is no mention', 'nobody'],
  ['f\u200Bix\u202E it\u{E0041}\u0000\r\nnow', 'fix it\nnow', 'nobody'],
  ['👩‍💻 ❤️ a\u200Db', '👩‍💻 ❤️ ab', 'nobody'],
])('the text %j reads as %j, addressed to %s', (raw, text, addressee) => {
  expect(read('text', { text: raw })).toEqual({ text, addressee, images: [] });
});

test('rich text keeps its title, links, code and pictures, bare or under a language', () => {
  const post = {
    title: 'Login',
    content: [
      [
        { tag: 'at', user_id: '@_user_1' },
        { tag: 'text', text: ' see ' },
        { tag: 'a', text: 'this', href: 'https://x.test' },
      ],
      [{ tag: 'img', image_key: 'img_1' }, { tag: 'new_kind' }, null],
      [{ tag: 'code_block', language: 'GO', text: 'x := 1\n' }],
    ],
  };
  const text = 'Login\n@agent see [this](https://x.test)\n[picture]\n```go\nx := 1\n```';
  expect(read('post', post)).toEqual({ text, addressee: 'agent', images: ['img_1'] });
  expect(read('post', { en_us: post })).toEqual(read('post', post));
});

test('a placeholder in a code block addresses nobody', () => {
  expect(read('post', { content: [[{ tag: 'code_block', text: '@_user_1' }]] }).addressee).toBe('nobody');
});

test('a voice note is named as unreadable, and a sticker is nothing', () => {
  expect(read('audio', { file_key: 'f' }).text).toBe('[a voice note that the agent cannot read]');
  expect(read('sticker', { file_key: 'f' })).toBeUndefined();
});

test('no content, however malformed, throws or addresses the agent without a mention', () => {
  const type = fc.constantFrom('text', 'post', 'image', 'hologram', 'constructor');
  const body = fc.oneof(
    fc.jsonValue(),
    fc.record({ text: fc.jsonValue(), content: fc.array(fc.array(fc.jsonValue())) }),
  );
  const content = fc.oneof(
    fc.string(),
    body.map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(type, content, (type, content) => {
      const read = readContent({ type, content, mentions: [] }, ['ou_bot']);
      expect(read?.addressee ?? 'nobody').toBe('nobody');
      expect(read?.text ?? '').not.toContain('native code');
    }),
    { seed: 8 },
  );
});

test('a link in an answer ends where a reader would end it', () => {
  const [line] = JSON.parse(richText('见https://x.test/pull/7。Or (https://x.test/a?b=1).')).zh_cn.content;
  expect(line.filter(({ tag }) => tag === 'a').map(({ href }) => href)).toEqual([
    'https://x.test/pull/7',
    'https://x.test/a?b=1',
  ]);
});

test('any answer keeps its words, and becomes only text and links that show their address', () => {
  const pieces = ['<at user_id="all">', '</at>', '<\u200Bat ', '[a](https://x.test)', '\n', '"}]]', '@_all'];
  const answer = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'grapheme' })))
    .map((all) => all.join(''));
  fc.assert(
    fc.property(answer, (text) => {
      const lines = JSON.parse(richText(text)).zh_cn.content;
      for (const node of lines.flat()) {
        expect(node).toEqual(
          node.href ? { tag: 'a', text: node.href, href: node.href } : { tag: 'text', text: node.text },
        );
      }
      const shown = lines.map((line) => line.map((node) => node.text).join('')).join('\n');
      expect(shown).not.toMatch(/<at\b/i);
      expect(shown.replaceAll('＜', '<')).toBe(visibleCharacters(text).replaceAll('＜', '<'));
    }),
    { seed: 8 },
  );
});
