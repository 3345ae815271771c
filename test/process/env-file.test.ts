import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { readEnvFile, whyNotRead } from '../../src/process/env-file.js';

const TEXT = 'OPENAI_BASE_URL=http://127.0.0.1:9/v1\n';
let root;
const git = (...args) => execFileSync('git', args, { cwd: root });
const at = (path) => join(root, path);

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'env-file-'));
  mkdirSync(at('app'));
  git('init', '--quiet');
  for (const path of ['.env', 'app/.env', 'shared.env']) writeFileSync(at(path), TEXT);
});
afterEach(() => rmSync(root, { recursive: true }));

function link(target) {
  rmSync(at('.env'));
  symlinkSync(target, at('.env'));
}

test('one’s own file in a checkout is read, also through a link', () => {
  git('add', 'app/.env');
  link('shared.env');
  expect([readEnvFile(at('.env')), whyNotRead(at('.env'))]).toEqual([
    { OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' },
    undefined,
  ]);
});

test.each([
  ['is tracked', '.env', () => git('add', '-f', '.env')],
  ['is tracked in a folder', 'app/.env', () => git('add', '-f', 'app/.env')],
  ['is a tracked link', '.env', () => (link('shared.env'), git('add', '-f', '.env'))],
  ['links to a tracked file', '.env', () => (link('shared.env'), git('add', 'shared.env'))],
  [
    'lies in a folder that looks like a repository',
    'app/.env',
    () => (git('add', '-f', 'app'), git('init', '-q', '--bare', 'app')),
  ],
  ['git cannot speak for', '.env', () => writeFileSync(at('.git/index'), 'damaged')],
])('a file that %s is not read, and the reason is given', (_, path, arrange) => {
  arrange();
  expect([readEnvFile(at(path)), whyNotRead(at(path))]).toEqual([{}, expect.stringMatching(/is not read: git/)]);
});
