import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findAddressee } from '../../src/domain/trigger/mention.js';

test.each([
  '(@my-agent) fix it',
  'cc:@my-agent',
  '@My-Agent',
  '请@my-agent修复',
  'Ask @my-agent.',
  '@my-agent... go',
  '**@my-agent** go',
  '_@my-agent_',
  '@my-agent’s turn',
  '- [ ] @my-agent',
  '| a |\n| - |\n| @my-agent |',
  '> quoted\r\n\r\n@my-agent go',
  '<details>\n@my-agent go\n</details>',
  '@octocat and @my-agent',
  '`a` @my-agent `b`',
  '\uFEFF@my-agent',
])('%j mentions the agent', (text) => expect(findAddressee(text, 'my-agent')).toBe('agent'));

test.each([
  '@my-agent-two',
  '@my-agents',
  '@my-agent_corp',
  '@my-agent/team',
  'me@my-agent.com',
  '@my-agent.com',
  '`@my-agent`',
  '```\n@my-agent\n```',
  '    @my-agent',
  '> @my-agent',
  '> a\n@my-agent',
  '<!-- @my-agent -->',
  'a <!-- @my-agent --> b',
  '<!--\n\n@my-agent',
  '<code>@my-agent</code>',
  '<blockquote>\n\n@my-agent\n\n</blockquote>',
  '<img alt="@my-agent">',
  '[@my-agent](/a)',
  'https://example.com/@my-agent',
  '![@my-agent](a.png)',
  '[a]: @my-agent',
  '@\u200bmy-agent',
  'a[^1]\n\n[^2]: @my-agent',
  '',
])('%j does not', (text) => expect(findAddressee(text, 'my-agent')).not.toBe('agent'));

test.each([
  ['@octocat what do you think?', 'other'],
  ['> Earlier\n\n@acme/team look', 'other'],
  ['- [ ] @octocat', 'other'],
  ['# @octocat', 'other'],
  ['Do as @octocat says', 'nobody'],
  ['`x` @octocat', 'nobody'],
])('%j is for %s', (text, addressee) => expect(findAddressee(text, 'my-agent')).toBe(addressee));

test('an App is mentioned with or without its suffix', () => {
  expect(['@my-agent go', '@my-agent[bot] go'].map((text) => findAddressee(text, 'my-agent[bot]'))).toEqual([
    'agent',
    'agent',
  ]);
});

test('nothing in a quote is a mention, and nothing after one unsays it', () => {
  const text = fc
    .array(fc.constantFrom('@my-agent', ' ', '\n', '`', '```', '*', '>', '-', 'a', '[', ']', '<!--', '-->'))
    .map((services) => services.join(''));
  const holds = (any: string) =>
    findAddressee(any.replace(/^/gm, '> '), 'my-agent') === 'nobody' &&
    findAddressee(`@my-agent\n\n${any}`, 'my-agent') === 'agent';
  fc.assert(fc.property(text, holds), { seed: 1, numRuns: 300 });
});

test.each([
  '[1][2][3][4][5]\n'.repeat(4000),
  '>#\nb\n'.repeat(9000),
  '['.repeat(1900) + 'a '.repeat(30_600) + ']'.repeat(1900),
])('a mention is found at either end of long paste %#', (paste) => {
  const texts = [`@my-agent why?\n\n${paste}`, `${paste}\n\n@my-agent why?`, `${paste}\n\n> @my-agent why?`];
  expect(texts.map((text) => findAddressee(text, 'my-agent'))).toEqual(['agent', 'agent', 'nobody']);
});

test('a mention is found after a long log, and before a flood of markup', () => {
  const texts = [`~~~\n${'[INFO] a\n'.repeat(6000)}~~~\n@my-agent why?`, `@my-agent\n\n${'>'.repeat(60_000)}`];
  expect(texts.map((text) => findAddressee(text, 'my-agent'))).toEqual(['agent', 'agent']);
});
