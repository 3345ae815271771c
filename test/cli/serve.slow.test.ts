import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { report } from '../support/model.js';
import { kill } from '../support/processes.js';
import { until } from '../support/until.js';
import { FIX, held, inWorld, processesWith, type World } from '../support/world.js';

const UNSTARTED = { start: false };
const allEnded = (w: World) => until('nothing is left running', () => !w.processes().length);

test(
  'start, restart, status and stop manage one background process',
  inWorld(async (w) => {
    const status = async () => JSON.parse((await w.cli('status', '--json')).stdout);
    expect(await w.cli('status')).toMatchObject({ code: 1 });
    expect(await w.cli('start')).toMatchObject({ code: 0, stdout: expect.stringContaining(w.url) });
    await until('it is healthy', async () => (await w.cli('status')).code === 0);
    const { pid } = await status();

    const second = await w.another('second', [], { SUPERAGENT_STATE_DIR: w.stateDir });
    expect(await second.cli('serve')).toMatchObject({ code: 1, stderr: expect.stringContaining(`process ${pid}`) });

    w.env.SUPERAGENT_SANDBOX = 'maybe';
    expect(await w.cli('restart')).toMatchObject({ code: 1, stderr: expect.stringContaining('SUPERAGENT_SANDBOX') });
    expect(await status()).toMatchObject({ pid });
    delete w.env.SUPERAGENT_SANDBOX;
    expect(await w.cli('restart')).toMatchObject({ code: 0 });
    expect((await status()).pid).not.toBe(pid);

    expect(await w.cli('stop')).toMatchObject({ code: 0 });
    expect(await status()).toEqual({ status: 'not running' });
    await allEnded(w);
  }, UNSTARTED),
);

test(
  'a port in use is named with its variable, and nothing is left running',
  inWorld(async (w) => {
    for (const variable of ['SUPERAGENT_PORT', 'SUPERAGENT_TEMPORAL_UI_PORT']) {
      const squatter = createServer((socket) => socket.destroy()).listen(Number(w.env[variable]), '127.0.0.1');
      await once(squatter, 'listening');
      const { code, stderr } = await w.cli('start').finally(() => squatter.close());
      expect([code, stderr]).toEqual([1, expect.stringMatching(`Port ${w.env[variable]} is in use.*${variable}`)]);
    }
    await allEnded(w);
  }, UNSTARTED),
);

test(
  'a step that is cut off by a stop, a kill or the death of Temporal goes on',
  inWorld(async (w) => {
    const answer = held(report('ready', 'Done.'));
    const issue = w.ask('interrupted', [answer]);
    const asked = (times: number) => until('the step is asked', () => w.model.of('executor').length >= times, 60);
    await asked(1);
    await w.stop();
    expect(w.child?.exitCode).toBe(0);
    await allEnded(w);

    await w.start();
    await asked(2);
    await w.crash();
    await allEnded(w);

    await w.start();
    await asked(3);
    kill(w.temporalPid, 'SIGKILL');
    answer.release();
    await w.reaches(issue, 'ended');
    expect(w.said(issue)).toHaveLength(1);
  }),
);

test(
  'a Temporal server that outlived its agent is replaced',
  inWorld(async (w) => {
    const orphan = w.temporalPid;
    w.child!.kill('SIGSTOP');
    for (const watcher of processesWith(`${w.stateDir}/temporal.db`)) if (watcher !== orphan) kill(watcher, 'SIGKILL');
    await w.crash();
    expect(w.processes()).toContain(orphan);
    await w.start();
    expect(w.processes()).not.toContain(orphan);
  }),
);

test(
  'the commands and the metrics tell of a Ticket, also behind a token',
  inWorld(
    async (w) => {
      const issue = w.ask('stuck', [report('blocked'), ...FIX]);
      const { id } = await w.reaches(issue, 'blocked');
      expect((await w.cli('ticket', 'list', '--stage', 'blocked')).stdout).toMatch(/1 +blocked +stuck/);
      expect(await w.cli('ticket', 'retry', `worker-${id}`)).toMatchObject({ code: 0 });
      const { pulls } = await w.reaches(issue, 'awaiting-review');
      expect((await w.cli('ticket', 'show', `#${id}`)).stdout).toContain(pulls[0]?.url);
      expect(await w.cli('ticket', 'show', '99')).toMatchObject({ code: 1, stderr: expect.stringContaining('99') });

      const metrics = await (await fetch(`${w.url}/metrics`)).text();
      expect(metrics).toContain('superagent_tickets{stage="awaiting-review"} 1');
      expect(metrics).toContain('superagent_decisions{decision="accept"} 1');
      expect(metrics).toMatch(/^superagent_tokens_today\{kind="input"\} [1-9]/m);
      expect(metrics).toMatch(/^superagent_feed_error\{source="github".*\} 0/m);
      expect(metrics).toMatch(/^temporal_activity_execution_latency/m);

      expect(await w.cli('ticket', 'stop', String(id))).toMatchObject({ code: 0 });
      expect((await w.reaches(issue, 'ended')).outcome).toBe('stopped');
      for (const line of w.log.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
    },
    { env: { SUPERAGENT_API_TOKEN: 'a-token-for-this-test' } },
  ),
);
