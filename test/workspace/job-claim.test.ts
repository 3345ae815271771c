import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { temporaryFolder } from './site.js';

/** Starts one job twice in the supervisor's own code, and lists what it flushed and ran. */
function startTwice(failingFlushes) {
  const program = `import child from 'node:child_process';
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const [folder, events, { fsyncSync }, { spawn }] = [process.cwd(), [], fs, child];
    let failures = ${failingFlushes};
    fs.fsyncSync = (file) => {
      if (failures-- > 0) throw new Error('no space');
      fsyncSync(file);
      events.push('flush ' + fs.readlinkSync('/proc/self/fd/' + file).replace(folder, 'jobs'));
    };
    child.spawn = (...args) => (events.push('run'), spawn(...args));
    syncBuiltinESMExports();
    const { Jobs } = await import(${JSON.stringify(resolve('src/workspace/sandbox/inside/jobs.mjs'))});
    const jobs = new Jobs({ owner: 'test', shell: '/bin/sh', directory: folder, jobs: folder });
    for (const _ of [1, 2]) {
      try { jobs.start({ id: '1-0', command: 'true', env: {} }); } catch (error) { events.push(error.message); }
    }
    console.log(JSON.stringify(events));`;
  const options = { cwd: temporaryFolder(), encoding: 'utf8' };
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', program], options));
}

test('a job’s claim and its name are on disk before the command runs', () => {
  expect(startTwice(0)).toEqual(['flush jobs/1-0.sh', 'flush jobs', 'run']);
});

test('a claim that cannot be flushed runs nothing, and leaves the job to the next attempt', () => {
  expect(startTwice(1)).toEqual(['no space', 'flush jobs/1-0.sh', 'flush jobs', 'run']);
});
