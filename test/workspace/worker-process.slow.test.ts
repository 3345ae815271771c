import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { transformSync } from '@swc/core';
import { findProgram } from '../../src/workspace/programs.js';
import { afterTest, isRunning, listen, never, Site, makeSpec, uniqueSleep, until } from './site.js';

const NOBODY = 65_534;

/** Runs `body` in a process of its own, with `workspace` prepared and `run` at hand. */
function startWorker(site, settings, body, prelude = '') {
  const built = join(site.root, 'built');
  for (const file of readdirSync('src', { recursive: true }).filter((name) =>
    /^(domain|ports|workspace)\/.*\.(ts|mjs)$/.test(name),
  )) {
    const jsc = { parser: { syntax: 'typescript' }, target: 'es2022' };
    mkdirSync(dirname(join(built, file)), { recursive: true });
    writeFileSync(
      join(built, file.replace(/\.ts$/, '.js')),
      transformSync(readFileSync(join('src', file), 'utf8'), { jsc }).code,
    );
  }
  symlinkSync(resolve('node_modules'), join(built, 'node_modules'));
  writeFileSync(join(built, 'package.json'), '{"type": "module"}');
  const { stateDir, sandbox, env, remote } = site;
  writeFileSync(
    join(built, 'worker.js'),
    `import { Secrets } from './domain/text/secrets.js';
    import { createWorkspaces } from './workspace/workspaces.js';
    ${prelude}
    const [remote, never] = [${JSON.stringify(remote)}, new AbortController().signal];
    const workspaces = createWorkspaces({ ...${JSON.stringify({ stateDir, sandbox, env })}, secrets: new Secrets(), secretVariables: new Map(), codeHosts: {}, log: console });
    const workspace = workspaces.of(${JSON.stringify(makeSpec(1, settings))});
    const run = (id, command) => workspace.startJob(id, command).then(() => workspace.awaitJob(id, 100000, never));
    await workspace.prepare({ remote, branch: 'agent/task-1' }, never);
    ${body}`,
  );
  const child = spawn(process.execPath, ['worker.js'], {
    cwd: built,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  afterTest(() => child.kill('SIGKILL'));
  return { output: text(child.stdout), crash: () => (process.kill(-Number(child.pid), 'SIGKILL'), exited) };
}

test.each(['required', 'off'])(
  'a job outlives SIGKILL of the worker’s process group, with the sandbox %s',
  async (sandbox) => {
    const site = new Site({ sandbox });
    const directory = join(site.stateDir, 'tickets/1/work/task-1');
    const left = uniqueSleep();
    const command = `setsid ${left} & echo run >> ledger; until [ -e go ]; do sleep 0.02; done; echo finished`;
    const worker = startWorker(site, {}, `await run('1-0', ${JSON.stringify(command)});`);
    const workspace = site.open();
    await until(() => existsSync(join(directory, 'ledger')));
    await worker.crash();
    await workspace.startJob('1-0', command);
    writeFileSync(join(directory, 'go'), '');
    expect(await workspace.awaitJob('1-0', 100_000, never)).toEqual({
      state: 'exited',
      exitCode: 0,
      output: 'finished\n',
      leftovers: true,
    });
    expect(readFileSync(join(directory, 'ledger'), 'utf8')).toBe('run\n');
    await until(() => isRunning(left));
    await workspace.killAll();
    expect(isRunning(left)).toBe(false);
  },
);

test('a prepare command whose worker was killed is ended, and runs again', async () => {
  const site = new Site();
  const pause = uniqueSleep();
  const prepare = `git -C ${site.clone} worktree add -b agent/task-1 "$DSH_SUPERAGENT_DIR" &&
    { [ -e ${site.root}/second ] || { touch ${site.root}/second; ${pause}; }; }`;
  const worker = startWorker(site, { prepare }, '');
  await until(() => existsSync(join(site.root, 'second')));
  await worker.crash();
  expect(isRunning(pause)).toBe(true);
  expect(await (await site.prepared({ prepare })).must('ls')).toBe('a.md');
  expect(isRunning(pause)).toBe(false);
});

test('the boundary holds, and work gets done, for a user who is not root', async () => {
  const site = new Site();
  const outside = join(site.root, 'operator.txt');
  writeFileSync(outside, 'operator-only\n');
  const [named, other] = [
    await listen((_, response) => response.end('named\n')),
    await listen((_, response) => response.end('other\n')),
  ];
  const isRoot = process.getuid() === 0;
  if (isRoot) {
    const bwrap = realpathSync(
      await findProgram({ name: 'bwrap', variable: 'SUPERAGENT_BWRAP', condaPackage: 'bubblewrap' }, process.env),
    );
    const prefix = resolve(bwrap, '../..');
    if (existsSync(join(prefix, 'conda-meta')))
      cpSync(prefix, join(site.root, 'conda'), { recursive: true, verbatimSymlinks: true });
    Object.assign(site.env, {
      HOME: site.root,
      SUPERAGENT_BWRAP: existsSync(join(site.root, 'conda')) ? join(site.root, 'conda/bin/bwrap') : bwrap,
    });
    chmodSync(site.root, 0o755);
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, site.root]);
  }
  const escaped = uniqueSleep();
  const probes = `cat a.md ${outside}; echo changed > ${outside}; touch /run/superagent/mirror/planted && echo planted
    curl -sf --noproxy '*' ${named.url}; curl -sf --noproxy '' ${named.url} ${other.url}
    grep 'Max processes' /proc/self/limits | tr -dc '0-9 ' | xargs; setsid ${escaped} &
    mkdir -p ~/go/x; chmod -R a-w ~/go; git commit -q --allow-empty -m Mine`;
  const { output } = startWorker(
    site,
    { allowedHosts: [named.url], maxProcesses: 100 },
    `console.log(await workspace.readFile('${outside}', 99).catch((error) => error.name));
    console.log((await run('1-0', ${JSON.stringify(`{ ${probes}; } 2> /dev/null`)})).output.replace(/\\n\\[.*/g, '').trim());
    console.log((await workspace.push({ remote, branch: 'agent/task-1', base: 'main', pushed: [] }, never)).head);
    await workspace.remove();`,
    isRoot ? `process.setgroups([]); process.setgid(${NOBODY}); process.setuid(${NOBODY});` : '',
  );
  const lines = (await output).trim().split('\n');
  expect(lines).toEqual([
    'PermanentError',
    'A',
    'named',
    '200 200',
    readFileSync(join(site.bare, 'refs/heads/agent/task-1'), 'utf8').trim(),
  ]);
  expect([readFileSync(outside, 'utf8'), isRunning(escaped), readdirSync(join(site.stateDir, 'tickets'))]).toEqual([
    'operator-only\n',
    false,
    [],
  ]);
});
