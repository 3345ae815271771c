import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { findAgent } from '../../src/cli/agent.js';
import { createObserver } from '../../src/operations/watchdog/observe.js';
import { loadConfig } from '../../src/process/config.js';
import { findLockHolder } from '../../src/process/lock.js';
import { kill } from '../support/processes.js';
import { inWorld, revision, until } from '../support/world.js';

const QUICK = ['--look-seconds', '0.2', '--silent-seconds', '4'];

test(
  'the watchdog restarts a killed agent and a frozen one, alerts once for each, and leaves a stopped one',
  inWorld(async (w) => {
    const { pull } = await w.delivered('watched', revision('after.md'));
    const own = Object.fromEntries(Object.entries(w.env).map(([name, value]) => [name, String(value)]));
    const look = createObserver(loadConfig(own), () => findAgent(own), console);
    await until('its work can be seen from outside', async () => (await look(10)).feeds[0].name === 'acme/widgets');

    const alerts: unknown[] = [];
    let offers = 0;
    // It refuses the first alert, which must then come again.
    const hook = createServer(async (request, response) => {
      const alert = await json(request);
      if (offers++) alerts.push(alert);
      response.writeHead(offers > 1 ? 200 : 503).end();
    }).listen(0, '127.0.0.1');
    await once(hook, 'listening');
    const env = { ...w.env, SUPERAGENT_ALERT_URL: `http://127.0.0.1:${(hook.address() as AddressInfo).port}/hook` };
    const watchdog = spawn(process.execPath, [w.bin, 'watchdog', ...QUICK], { cwd: w.root, env });
    let log = '';
    watchdog.stderr.on('data', (chunk) => (log += chunk));
    const recovery = async (count: number) => {
      await until(`incident ${count} is over`, () => log.split('The incident is over').length > count, 150);
      return findLockHolder(w.stateDir)!.pid;
    };
    try {
      await until('it watches', () => log.includes('Watching'));
      expect((await w.cli('watchdog')).stderr).toContain('watchdog is already running');
      await w.crash();
      const second = await recovery(1);
      kill(second, 'SIGSTOP');
      expect(await recovery(2)).not.toBe(second);

      w.github.comment('octocat', pull, 'One more page, please.');
      await w.pushed('agent/watched', 'after.md');
      expect((await w.cli('stop')).code).toBe(0);
      await w.settle();
      expect(findLockHolder(w.stateDir)).toBeUndefined();
      expect(alerts).toMatchObject([
        { cause: 'dead', text: expect.stringContaining('not running') },
        { cause: 'frozen' },
      ]);
      expect(log).not.toContain('/hook');
    } finally {
      watchdog.kill('SIGKILL');
      hook.close();
    }
  }),
  400_000,
);
