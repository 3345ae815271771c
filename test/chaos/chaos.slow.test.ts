import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { inWorld } from '../support/world.js';
import { chaos } from './chaos.js';
import { planFaults } from './plan.js';

const TIMEOUT = 400_000;

test(
  'a short sweep of faults audits clean',
  inWorld(
    async (w) => {
      // One of each kind, and none of them long.
      const faults = planFaults(1, 9).map((fault) => ({ ...fault, seconds: 1 }));
      const { problems, droppedAnswers, checks } = await chaos(w, { seed: 1, faults });
      expect(problems).toEqual([]);
      expect(Math.min(droppedAnswers, checks)).toBeGreaterThan(0);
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
      const once = join(copy, 'dist/agent/write-once.js');
      const [careful, look] = [readFileSync(once, 'utf8'), 'write.find(earlier.claimedAt)'];
      expect(careful).toContain(look);
      writeFileSync(once, careful.replace(look, 'Promise.resolve()'));
      w.bin = join(copy, 'dist/cli/main.js');

      const { problems } = await chaos(w, { seed: 1, faults: [] });
      expect(problems).toContainEqual(expect.stringMatching(/on #\d+: .*(superagent:[\da-f]{32}).*\1/));
      expect(problems).not.toContainEqual(expect.stringContaining('unanswered'));
    },
    { start: false },
  ),
  TIMEOUT,
);
