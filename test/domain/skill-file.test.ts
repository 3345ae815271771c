import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseSkill, findSkillPaths } from '../../src/domain/executor/skill-file.js';

const CLEAN = '---\nname: release\ndescription: "Use when: asked"\n---\n# Steps\n\n---\nTag it.\n';

test.each([
  ['clean', CLEAN],
  ['with a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['with blank lines before and spaces after', `\n\n${CLEAN.replace('---', '--- ')}\n\n`],
  ['with an unquoted colon', CLEAN.replaceAll('"', '')],
  ['with no name', CLEAN.replace('name: release\n', '')],
])('a SKILL.md that is %s gives the same skill', (_, file) => {
  expect(parseSkill('skills/release/SKILL.md', file)).toEqual({
    name: 'release',
    description: 'Use when: asked',
    body: '# Steps\n\n---\nTag it.',
  });
});

test('a file with no front matter is described by its first line', () => {
  expect(parseSkill('a/SKILL.md', '# Deploying\nRun it.')).toEqual({
    name: 'a',
    description: 'Deploying',
    body: '# Deploying\nRun it.',
  });
});

test('any front matter gives a name and a description of one line', () => {
  const header = fc.array(fc.constantFrom('name:', 'description:', ' ', '\n', '[', '*a', '&a', '|', 'x', '"', '- '), {
    size: 'medium',
  });
  fc.assert(
    fc.property(header, (services) => {
      const { name, description } = parseSkill('a/SKILL.md', `---\n${services.join('')}\n---\nBody.`);
      expect(`${name}\n${description}`).toMatch(/^.+\n.+$/);
    }),
    { seed: 1 },
  );
});

test('skills are found anywhere but among dependencies and fixtures', () => {
  const files = [
    '.claude/skills/a/SKILL.md',
    'node_modules/x/SKILL.md',
    'test/fixtures/SKILL.md',
    'b/SKILL.md',
    'MYSKILL.md',
  ];
  expect(findSkillPaths(files)).toEqual(['b/SKILL.md', '.claude/skills/a/SKILL.md']);
});

test('a header that nests thousands deep is read by its lines', () => {
  const file = `---\nname: deep\ndescription: Nested.\nmetadata: ${'['.repeat(4000)}\n---\nBody`;
  expect(parseSkill('a/SKILL.md', file)).toEqual({ name: 'deep', description: 'Nested.', body: 'Body' });
});
