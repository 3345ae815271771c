import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { inWorld } from '../support/world.js';
import { chaos } from './chaos.js';

const TIMEOUT = 400_000;

test(
  'a short sweep of kills audits clean',
  inWorld(
    async (w) => {
      const { faults, droppedAnswers } = await chaos(w, 1, 5, () => {});
      expect(faults).toEqual([]);
      expect(droppedAnswers).toBeGreaterThan(0);
    },
    { start: false },
  ),
  TIMEOUT,
);

test(
  'the audit fails a build that repeats a write without looking first',
  inWorld(
    async (w) => {
      const copy = join(w.root, 'careless');
      cpSync('dist', join(copy, 'dist'), { recursive: true });
      for (const name of ['node_modules', 'prompts', 'package.json']) symlinkSync(resolve(name), join(copy, name));
      const once = join(copy, 'dist/agent/once.js');
      writeFileSync(once, readFileSync(once, 'utf8').replace('write.look(earlier.claimedAt)', 'Promise.resolve()'));
      w.bin = join(copy, 'dist/cli/main.js');

      expect((await chaos(w, 1, 0, () => {})).faults).toContainEqual(
        expect.stringMatching(/posts on #\d+: .*(superagent:\w+).*\1/),
      );
    },
    { start: false },
  ),
  TIMEOUT,
);
