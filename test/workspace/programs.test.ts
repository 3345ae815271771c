import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findProgram } from '../../src/workspace/programs.js';
import { temporaryFolder } from './site.js';

const TOOL = { name: 'tool', variable: 'TOOL', condaPackage: 'tool-cli' };

function machine(programs) {
  const root = temporaryFolder();
  mkdirSync(join(root, 'bin'));
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(root, 'bin', name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${String(script)}`, { mode: 0o755 });
  }
  return {
    bin: join(root, 'bin'),
    cache: join(root, 'superagent/programs'),
    env: { PATH: join(root, 'bin'), XDG_CACHE_HOME: root },
  };
}

test('the variable comes before PATH, and a wrong one is named', async () => {
  const { bin, env } = machine({ tool: '', other: '' });
  expect(await findProgram(TOOL, env)).toBe(join(bin, 'tool'));
  expect(await findProgram(TOOL, { ...env, TOOL: join(bin, 'other') })).toBe(join(bin, 'other'));
  await expect(findProgram(TOOL, { ...env, TOOL: bin })).rejects.toThrow(/TOOL is .* not a program/);
});

test('with no micromamba, a missing program is not found', async () => {
  expect(await findProgram(TOOL, machine({}).env)).toBeUndefined();
});

test('installers that race agree on one copy, which is found again without them', async () => {
  const { cache, env } = machine({ micromamba: 'mkdir -p "$5/bin"; touch "$5/bin/tool"; chmod +x "$5/bin/tool"' });
  const installed = join(cache, 'tool-cli/bin/tool');
  expect(await Promise.all([findProgram(TOOL, env), findProgram(TOOL, env)])).toEqual([installed, installed]);
  expect(readdirSync(cache)).toHaveLength(2);
  expect(await findProgram(TOOL, { ...env, PATH: '' })).toBe(installed);
});

test('a failed installation says why and leaves nothing', async () => {
  const { cache, env } = machine({ micromamba: 'mkdir -p "$5/bin"; echo no such package >&2; exit 1' });
  await expect(findProgram(TOOL, env)).rejects.toThrow(/could not install tool-cli[^]*no such package/);
  expect(readdirSync(cache)).toEqual([]);
});
