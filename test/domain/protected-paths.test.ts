import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isProtectedPath, withLocalActions } from '../../src/domain/git/protected-paths.js';
import { BLOCKS } from '../support/store.js';

const CI_PATHS = BLOCKS.executor.parse({}).protectedPaths;

test.each([
  ['.github/workflows/', '.github/workflows/ci.yml', true],
  ['/.github/workflows', '.GitHub/Workflows/a/b.yml', true],
  ['.\\.github\\workflows', '.github/workflows/ci.yml', true],
  ['.github/workflows/', '.github', true],
  ['.github/workflows/', '.github/workflows-old/ci.yml', false],
  ['.github/workflows/', '.github/CODEOWNERS', false],
  ['.github/workflows/', 'docs/.github/workflows/ci.yml', false],
  ['deploy/*.yaml', 'deploy/prod.yaml', true],
  ['deploy/*.yaml', 'deploy/prodxyaml', false],
  ['deploy/**', 'deploy/a/b', true],
  ['**/Dockerfile', 'Dockerfile', true],
  ['**/Dockerfile', 'a/b/Dockerfile', true],
  ['**/Dockerfile', 'README.md', false],
  ['*/secrets/', 'README.md', false],
])('%s covers %s: %s', (entry, path, covered) => {
  expect(isProtectedPath(path, [entry])).toBe(covered);
});

test('whatever a folder is called, it covers all that is under it and no sibling', () => {
  const name = fc.string({ minLength: 1 }).filter((text) => !/[/\\*]|^\.$/.test(text));
  fc.assert(
    fc.property(
      name,
      name,
      (folder, file) =>
        isProtectedPath(`${folder}/${file}`, [folder]) && !isProtectedPath(`${folder}x/${file}`, [folder]),
    ),
    { seed: 1 },
  );
});

test('an action is protected with the file that uses it, and so are those that it uses', () => {
  const uses = [
    { path: '.github/workflows/ci.yml', line: '  - uses: ./tools/setup # ours' },
    { path: '.github/workflows/ci.yml', line: '  - { "uses": "./", with: {} }' },
    { path: 'tools/setup/action.yml', line: "  uses: './tools/my cache'" },
    { path: 'docs/example.yml', line: '  uses: ./src' },
  ];
  const added = withLocalActions(CI_PATHS, uses).slice(CI_PATHS.length);
  expect(added).toEqual(['tools/setup', 'action.yml', 'action.yaml', 'tools/my cache']);
  expect(withLocalActions([], uses)).toEqual([]);
});
