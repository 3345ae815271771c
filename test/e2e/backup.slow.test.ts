import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { list } from 'tar';
import { takeLock } from '../../src/process/lock.js';
import { BACKUP_LOCK, holdTickets } from '../../src/workers/backup-hold.js';
import { bash, publish, report } from '../support/model.js';
import { commit, freePorts, held, inWorld, until, type World } from '../support/world.js';

const UNPUSHED = 'echo once >> ledger; ln -s /usr/bin/env link; mkfifo pipe; echo kept > yarn.lock; : > .git/x.lock';

async function refusesBadInput(w: World, archive: string) {
  const whole = readFileSync(archive);
  const overwritten = Buffer.from(whole).fill(0x55, whole.length >> 1, (whole.length >> 1) + 64);
  const withBadDatabase = gzipSync(
    Buffer.from(gunzipSync(whole).toString('latin1').replaceAll('SQLite format', 'Broken format'), 'latin1'),
  );
  const target = String(w.env.SUPERAGENT_STATE_DIR);
  for (const bytes of [whole.subarray(0, -4), overwritten, withBadDatabase]) {
    writeFileSync(`${archive}.bad`, bytes);
    expect(await w.cli('restore', `${archive}.bad`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/damaged/),
    });
    expect(existsSync(target)).toBe(false);
  }
  mkdirSync(join(target, 'mine'), { recursive: true });
  expect((await w.cli('restore', archive)).stderr).toContain('is not empty');
  expect(readdirSync(target)).toEqual(['mine']);
  rmSync(target, { recursive: true });
}

test(
  'a backup taken in the middle of a turn restores elsewhere, and nothing is done twice',
  inWorld(async (w) => {
    const directory = join(w.root, 'checkouts');
    await w.configure('executor', { directory });
    const first = held(bash(UNPUSHED));
    const last = held(report('ready', 'Made the page.'));
    const later = [bash('echo "found $(cat ledger) $(readlink link) $(cat yarn.lock)."; rm link'), commit('after.md')];
    const issue = w.ask('moved', [first, commit('page.md'), publish(), last, ...later, publish(), report('ready')]);

    // While a backup has yet to copy a directory, no command begins there. Its death ends the hold.
    await w.step('moved', 0);
    const lock = takeLock(w.stateDir, BACKUP_LOCK);
    holdTickets(w.stateDir, 'all');
    first.release();
    await w.settle();
    expect(existsSync(join(directory, 'moved', 'ledger'))).toBe(false);
    lock.release();

    await w.step('moved', 3);
    const archive = join(w.root, 'backup');
    expect(await w.cli('backup', archive)).toMatchObject({ code: 0, stderr: '' });
    expect(statSync(archive).mode & 0o777).toBe(0o600);
    const names: string[] = [];
    await list({ file: archive, onReadEntry: ({ path }) => names.push(path) });
    expect(names.filter((name) => /\.(lock|sock|pid)$|pipe$/.test(name))).toEqual(['tickets/1/work/moved/yarn.lock']);
    const content = gunzipSync(readFileSync(archive));
    expect([w.github.token, w.model.key].filter((secret) => content.includes(secret))).toEqual([]);
    expect((await w.cli('restore', archive)).stderr).toContain('is in use');

    // The agent that was backed up finishes the turn before it is lost.
    last.release();
    await w.reaches(issue, 'awaiting-review');
    await w.stop();
    for (const folder of [w.stateDir, directory]) rmSync(folder, { recursive: true });
    const [temporal] = await freePorts(1);
    Object.assign(w.env, { SUPERAGENT_STATE_DIR: join(w.root, 'else where'), SUPERAGENT_TEMPORAL_PORT: temporal });
    await refusesBadInput(w, archive);
    expect((await w.cli('restore', archive)).code).toBe(0);
    await w.start();

    const { pulls } = await w.reaches(issue, 'awaiting-review');
    w.github.comment('octocat', w.github.issue(pulls[0].number), 'One more page, please.');
    await w.pushed('agent/moved', 'after.md');
    await until('the model saw its files', () => w.modelSaw('found once /usr/bin/env kept.'));
    expect([w.said(issue).length, w.github.pulls.length]).toEqual([1, 1]);
  }),
  400_000,
);
