import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { FIX, inWorld, type World } from '../support/world.js';

const UNSTARTED = { start: false };

async function failures(w: World) {
  const { code, stdout } = await w.cli('doctor', '--json');
  const failed = JSON.parse(stdout).findings.filter(({ ok }: { ok: boolean }) => !ok);
  expect(code).toBe(failed.length ? 1 : 0);
  return Object.fromEntries(failed.map(({ part, detail }: Record<string, string>) => [part, detail]));
}

test(
  'doctor passes a good setup and stores nothing, and names each wrong value with its cure',
  inWorld(async (w) => {
    expect(await failures(w)).toEqual({});
    expect(existsSync(join(w.stateDir, 'superagent.db'))).toBe(false);

    w.github.git.commit('main', { 'AGENTS.md': 'P\0r\0i\0c\0e\0s\0' });
    expect(await failures(w)).toEqual({ guidance: expect.stringContaining('AGENTS.md is not UTF-8') });

    Object.assign(w.env, {
      GITHUB_TOKEN: 'a-wrong-token',
      OPENAI_API_KEY: 'a-wrong-key',
      SUPERAGENT_ALLOWED: '',
      SUPERAGENT_TEMPORAL: join(w.root, 'absent'),
    });
    expect(await failures(w)).toEqual({
      github: expect.stringContaining('GITHUB_TOKEN'),
      allowed: expect.stringContaining('SUPERAGENT_ALLOWED'),
      model: expect.stringContaining('OPENAI_API_KEY'),
      temporal: expect.stringContaining('SUPERAGENT_TEMPORAL'),
    });
  }, UNSTARTED),
);

test(
  'eval explains a comment with no agent running, and starts and posts nothing',
  inWorld(async (w) => {
    const [allowed, stranger] = [w.ask('wanted', FIX), w.ask('unwanted', FIX, 'stranger')];
    expect((await w.cli('eval', stranger.request.html_url)).stdout).toMatch(/Gate now +not admitted/);
    expect(w.model.requests).toEqual([]);
    expect((await w.cli('eval', allowed.request.html_url)).stdout).toMatch(/Gate now +explicit.*\nRouter now +accept/);
    expect([w.said(allowed), w.github.reactions, w.model.of('executor')]).toEqual([[], [], []]);
  }, UNSTARTED),
);
