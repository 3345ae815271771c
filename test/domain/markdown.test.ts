import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { parseMarkdown } from '../../src/domain/markdown/parse.js';

const KINDS = {
  blockquote: 'quote',
  code: 'codeBlock',
  inlineCode: 'code',
  html: 'html',
  link: 'link',
  linkReference: 'link',
  image: 'image',
  imageReference: 'image',
  definition: 'definition',
  footnoteDefinition: 'footnote',
};

/** What each `W` of a text lies in, by a second and independent parser. An image's text is flat there. */
function expected(text) {
  const tree = fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  const spansOf = ({ type, position, children = [] }) => [
    ...(KINDS[type] && position ? [{ kind: KINDS[type], start: position.start.offset, end: position.end.offset }] : []),
    ...children.flatMap(spansOf),
  ];
  return surroundings(text, spansOf(tree));
}

function surroundings(text, spans) {
  const known = spans
    .map((span) => ({ ...span, kind: span.kind.replace('autolink', 'link') }))
    .filter(({ kind }) => Object.values(KINDS).includes(kind))
    .sort((a, b) => a.start - b.start);
  return [...text.matchAll(/W/g)].map(({ index }) =>
    known
      .filter(({ start, end }) => start <= index && index < end)
      .map(({ kind }) => kind)
      .join(' ')
      .replace(/image.*/, 'image'),
  );
}

const INLINE = [
  'W',
  ' W ',
  ' ',
  '`',
  '``',
  '\\',
  '[',
  '![',
  ']',
  '](',
  ')',
  '](W)',
  '](W "W")',
  '[W]',
  '"',
  '<',
  '>',
  '<b c="',
  '">',
  '<!-- W -->',
  '<?',
  '?>',
  '<ab:W>',
  '\nW',
];
const BLOCKS = [
  'W',
  'W\n',
  '\n',
  '\n\n',
  '> ',
  '- ',
  '1. W\n',
  '    W\n',
  '```\n',
  '~~~ W\n',
  '# ',
  '---\n',
  '<div>\n',
  '\n\n<!-- W\n\nW -->\n',
  '[W]: W\n',
  '[^W]: W\n',
  '`',
  '[W]',
  'W | W\n-|-\n',
  '|',
];

test.each([
  ['inside a paragraph', INLINE, '[W]: W\n\nW '],
  ['among blocks', BLOCKS, ''],
])('%s, the structure is the one that micromark finds', (_, pieces, opening) => {
  const texts = fc
    .array(fc.constantFrom(...pieces), { maxLength: 14, size: 'max' })
    .map((all) => opening + all.join(''))
    // micromark takes no reference before a bracket that opens no label. CommonMark does.
    .filter((text) => !/\]\[(?!W\])/.test(text));
  const agrees = (text) => expect(surroundings(text, parseMarkdown(text))).toEqual(expected(text));
  fc.assert(fc.property(texts, agrees), { seed: 1, numRuns: 500 });
});
