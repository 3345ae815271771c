import { readFileSync, statSync, symlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { PermanentError } from '../../src/domain/errors.js';
import { isRunning, never, SECRET, Site, uniqueSleep, until } from './site.js';

describe.each(['required', 'off'])('with the sandbox %s', (sandbox) => {
  test('a command starts in the directory, and gives its output in order and its exit status', async () => {
    const workspace = await new Site({ sandbox }).prepared({
      env: { COLOUR: 'blue' },
      blockedCommands: ['ssh', 'npm publish', 'scp'],
    });
    expect(await workspace.run('cat a.md; echo two >&2; echo three > /dev/stderr; cd /; exit 3')).toEqual({
      state: 'exited',
      exitCode: 3,
      output: 'A\ntwo\nthree\n',
    });
    expect(
      await workspace.output(
        '[ "$PWD" = "$DSH_SUPERAGENT_DIR" ] && echo $COLOUR $DSH_SUPERAGENT_{NAME,TICKET,GITHUB_NUMBER,BLOCKED_COMMANDS}',
      ),
    ).toBe('blue task-1 1 7 ssh scp');
    expect(await workspace.run('kill -TERM $$')).toMatchObject({ state: 'exited', exitCode: 143 });
    expect(await workspace.output(`# ${'x'.repeat(300_000)}\necho long`)).toBe('long');
  });

  test('a pager, an editor or a prompt never hangs a command, and commits are the agent’s', async () => {
    const workspace = await new Site({ sandbox }).prepared();
    const output = await workspace.output('read answer; git log; git commit --allow-empty; cat < /dev/tty; echo past');
    expect(output).toMatch(/past$/);
    expect(await workspace.must('git commit -q --allow-empty -m x; git log -1 --format="%an %ce"')).toBe(
      'agent agent@example.com',
    );
  });

  test('a child that is left behind lives on, holds nothing up, and dies with the Ticket even after setsid', async () => {
    const workspace = await new Site({ sandbox }).prepared();
    const [plain, escaped, running] = [uniqueSleep(), uniqueSleep(), uniqueSleep()];
    expect(await workspace.output(`${plain} & (setsid ${escaped} &); echo ok`)).toBe('ok');
    await workspace.startJob('long', running);
    await until(() => [plain, escaped, running].every(isRunning));
    const waiting = workspace.awaitJob('long', 100_000, never);
    await workspace.killAll();
    expect([plain, escaped, running].filter(isRunning)).toEqual([]);
    expect((await waiting).state).toBe('killed');
    expect(await workspace.output('cat a.md')).toBe('A');
  });

  test('a new worker ends a Ticket’s processes from its id alone, and spares other Tickets’', async () => {
    const site = new Site({ sandbox });
    const [first, second] = [await site.prepared({}, 1), await site.prepared({}, 2)];
    const [ended, spared] = [uniqueSleep(), uniqueSleep()];
    await Promise.all([first.startJob('long', ended), second.startJob('long', spared)]);
    await until(() => [ended, spared].every(isRunning));
    site.boot();
    await site.workspaces.killAll(1);
    await site.workspaces.killAll(99);
    expect([ended, spared].filter(isRunning)).toEqual([spared]);
  });

  test('killing a job ends its children and spares the other jobs', async () => {
    const workspace = await new Site({ sandbox }).prepared();
    const [escaped, bare, other] = [uniqueSleep(), uniqueSleep(), uniqueSleep()];
    await workspace.startJob('1-0', `echo begun; (setsid ${escaped} &); env -i ${bare}`);
    await workspace.startJob('1-0-1', other);
    await until(() => [escaped, bare, other].every(isRunning));
    await until(async () => (await workspace.awaitJob('1-0', 1, never)).output === 'begun\n');
    expect((await workspace.awaitJob('1-0', 0, never)).state).toBe('running');
    await workspace.killJob('1-0');
    expect(await workspace.awaitJob('1-0', 0, never)).toEqual({ state: 'killed', output: 'begun\n' });
    expect([escaped, bare, other].filter(isRunning)).toEqual([other]);
  });

  test('a job runs once, whoever starts it and however often', async () => {
    const site = new Site({ sandbox, state: `${'long-'.repeat(30)}/a b's "state"` });
    const first = await site.prepared();
    const command = 'echo run >> ledger; until [ -e go ]; do sleep 0.02; done; echo finished';
    await Promise.all([first.startJob('once', command), first.startJob('once', command)]);
    await site.workspaces.close();
    site.boot();
    const second = site.open();
    await second.startJob('once', command);
    await second.writeFile('go', Buffer.from(''));
    expect(await second.awaitJob('once', 100_000, never)).toEqual({
      state: 'exited',
      exitCode: 0,
      output: 'finished\n',
    });
    await second.killAll();
    await second.startJob('once', command);
    expect(await second.output('cat ledger')).toBe('run');
  });

  test('a job whose supervisor died is lost, with its output so far, and is not run again', async () => {
    const workspace = await new Site({ sandbox }).prepared();
    await workspace.startJob(
      'doomed',
      'echo run >> ledger; echo begun; until [ -e go ]; do sleep 0.02; done; kill -9 $PPID; sleep 100',
    );
    await until(async () => (await workspace.awaitJob('doomed', 1, never)).output !== '');
    await workspace.startJob('go', 'touch go').catch(() => undefined);
    expect(await workspace.awaitJob('doomed', 100_000, never)).toEqual({ state: 'lost', output: 'begun\n' });
    await workspace.startJob('doomed', 'echo run >> ledger');
    expect(await workspace.output('cat ledger')).toBe('run');
    expect((await workspace.awaitJob('doomed', 100_000, never)).state).toBe('lost');
  });

  test('closing leaves no idle sandbox behind', async () => {
    const site = new Site({ sandbox });
    const workspace = await site.prepared();
    await workspace.must('true');
    await site.workspaces.close();
    await until(() => !isRunning(site.stateDir));
    site.boot();
    expect(await site.open().output('echo again')).toBe('again');
  });
});

test('huge, endless and binary output is bounded in the result and on disk', async () => {
  const site = new Site();
  const workspace = await site.prepared();
  const { output } = await workspace.run('echo first; yes 😀😀 | head -c 200000000; echo last');
  expect(output).toMatch(/^first\n[😀\n]+\[… .* …\][😀\n]+\uFFFD?last\n$/u);
  expect(output.length).toBeLessThanOrEqual(50_000);
  const [file] = /\/\S+\.log/.exec(output);
  expect(await workspace.output(`head -n 1 ${file}; tail -c 5 ${file}`)).toBe('first\nlast');

  await workspace.startJob('endless', 'yes');
  await until(async () => (await workspace.awaitJob('endless', 300, never)).output.length > 40_000);
  await workspace.killJob('endless');
  expect(statSync(join(site.stateDir, 'tickets/1/jobs/endless.log')).size).toBeLessThan(5_000_000);

  const binary = await workspace.output('head -c 200000 /dev/urandom');
  expect([binary.isWellFormed(), binary.includes('\0'), binary.length <= 50_000]).toEqual([true, false, true]);
});

test('a secret in a command’s output is masked', async () => {
  const workspace = await new Site().prepared();
  expect(await workspace.output(`echo ${SECRET}`)).toBe('[secret]');
});

test('an id that is unknown or names a path, and a blocked command, are refused', async () => {
  const workspace = await new Site().prepared({ blockedCommands: ['touch'] });
  for (const id of ['9-9', '../directory', '', 'a/b']) {
    await expect(workspace.awaitJob(id, 0, never)).rejects.toThrow(/no job/);
    await expect(workspace.killJob(id)).rejects.toThrow(PermanentError);
  }
  await expect(workspace.startJob('../x', 'true')).rejects.toThrow(PermanentError);
  await expect(workspace.startJob('b', 'echo > before; touch x')).rejects.toThrow(/blocked `touch`/);
  expect(await workspace.output('ls')).toBe('a.md');
});

test('a wait ends when it is aborted, and the job goes on', async () => {
  const workspace = await new Site().prepared();
  await workspace.startJob('long', uniqueSleep());
  await expect(workspace.awaitJob('long', 100_000, AbortSignal.timeout(50))).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  expect((await workspace.awaitJob('long', 0, never)).state).toBe('running');
});

test('the supervisor does not answer to the name node, by which models end their servers', async () => {
  const workspace = await new Site().prepared();
  expect(await workspace.output('cat /proc/$PPID/comm; tr -d "\\0" < /proc/$PPID/cmdline')).toBe(
    'supervisor\nsupervisor',
  );
});

test('the host follows no link that stands in for a job’s output', async () => {
  const site = new Site();
  const workspace = await site.prepared();
  const outside = join(site.root, 'outside');
  writeFileSync(outside, 'operator-only');
  await workspace.startJob('swap', 'echo own');
  expect((await workspace.awaitJob('swap', 100_000, never)).output).toBe('own\n');
  const log = join(site.stateDir, 'tickets/1/jobs/swap.log');
  rmSync(log);
  symlinkSync(outside, log);
  expect(readFileSync(log, 'utf8')).toBe('operator-only');
  expect((await workspace.awaitJob('swap', 0, never)).output).toBe('');
});

describe('a runaway command is ended with the reason, and the Ticket goes on', () => {
  test.each([
    [
      'memory',
      { maxMemoryMb: 128 },
      'node -e "globalThis.held = Buffer.alloc(2e8, 1); setInterval(() => {}, 1000)"',
      /128 MiB of memory/,
    ],
    ['processes', { maxProcesses: 64 }, 'for i in $(seq 80); do sleep 100 & done; wait', /64 processes/],
    [
      'disk',
      { minFreeDiskMb: 2 ** 40 },
      'for i in $(seq 10); do head -c 8000000 /dev/zero > $i; done; sleep 100',
      /disk is nearly full/,
    ],
    ['file size', { maxFileMb: 8 }, 'head -c 9000000 /dev/zero > big', /File size limit/],
  ])('%s', async (_, settings, command, reason) => {
    const workspace = await new Site().prepared(settings);
    expect(await workspace.output(command)).toMatch(reason);
    expect(await workspace.output('head -c 8000000 /dev/zero > fits && node -p 1+1')).toBe('2');
  });
});

test('output is read on from a mark, with no character split, also once the log has dropped its middle', async () => {
  const workspace = await new Site().prepared();
  const gate = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
  const parts = ["printf 'one \\xf0\\x9f'", "printf '\\x98\\x80'", 'seq 500000', 'seq 150000; echo two', 'echo three'];
  await workspace.startJob('long', parts.map((part, index) => `${part}; ${gate(index)}`).join('\n'));
  let mark = { bytes: 0, notes: 0 };
  const seen = [];
  for (const [index, end] of ['one ', '😀', '500000\n', 'two\n', 'three\n'].entries()) {
    await until(async () => (await workspace.awaitJob('long', 0, never, mark)).output.endsWith(end));
    const job = await workspace.awaitJob('long', 0, never, mark);
    seen.push(job.output);
    mark = job.mark;
    await workspace.writeFile(String(index), Buffer.from(''));
  }
  expect(seen).toEqual([
    'one ',
    '😀',
    expect.stringMatching(/^1\n2\n.*Read or search/s),
    expect.stringMatching(/has more, but not all/),
    'three\n',
  ]);
  expect((await workspace.awaitJob('long', 100_000, never, mark)).output).toBe('');
});
