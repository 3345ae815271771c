import { expect, test } from '@jest/globals';
import { finishDelegation } from '../../../src/agent/executor/delegation.js';
import { subagentTranscript } from '../../../src/domain/executor/step.js';
import { bash, call, report } from '../../support/model.js';
import { PNG, Rig } from '../rig.js';

test('a command runs once, and gives its output and exit code', async () => {
  const rig = await Rig.prepared([[bash('echo run >> ledger; echo out; exit 3'), bash('cat ledger'), bash('true')]]);
  expect((await rig.answerStep()).calls[1]).toEqual({ summary: 'bash: cat ledger' });
  const [first, second] = await Promise.all([rig.runCall(), rig.restart().runCall()]);
  expect([second, await rig.runCall()]).toEqual([first, first]);
  await rig.run();
  expect(await rig.results()).toEqual(['out\n\n[Exit code 3]', 'run\n', '[No output]']);
});

test('the same call has the same fingerprint until its result changes', async () => {
  const flood = bash('seq 100000; cat a.md');
  const outcomes = await (await Rig.prepared([flood, flood, bash('echo B > a.md'), flood])).run(4);
  expect(outcomes[1]).toEqual(outcomes[0]);
  expect(outcomes[3]).not.toEqual(outcomes[0]);
});

test('a blocked command is the model’s result', async () => {
  const rig = await Rig.prepared([bash('npm publish')], { settings: { blockedCommands: ['npm publish'] } });
  await rig.run();
  expect(await rig.results()).toEqual([expect.stringMatching(/^Error: .*npm publish/)]);
});

test('files are written, and read in pages', async () => {
  const read = (path, rest) => call('read', { path, ...rest });
  const lines = Array.from({ length: 2500 }, (_, index) => `line ${index + 1}\n`).join('');
  const files = {
    lines,
    wide: '😀'.repeat(60_000),
    binary: Buffer.from([1, 0, 2]),
    latin: Buffer.from('café\r\n', 'latin1'),
  };
  const reads = [
    read('new/b.md'),
    read('lines', { offset: 2499, limit: 1 }),
    read('lines'),
    read('lines', { offset: 9999 }),
    ...['wide', 'binary', 'latin', 'absent'].map((path) => read(path)),
  ];
  const rig = await Rig.prepared([[call('write', { path: 'new/b.md', content: 'B\n' }), ...reads]], { files });
  await rig.run();
  expect((await rig.results()).slice(1)).toEqual([
    'B\n',
    'line 2499\n\n[Lines 2499-2499 of 2500. Go on with offset 2500.]',
    expect.stringMatching(/line 2000\n\n\[Lines 1-2000 of 2500/),
    'Error: The file has only 2500 lines.',
    expect.stringMatching(/^😀+\n\[This line is longer/u),
    expect.stringContaining('binary'),
    'café\n',
    expect.stringMatching(/^Error: .*absent/),
  ]);
});

test('an image that is read reaches the model after all results of its step', async () => {
  const rig = await Rig.prepared([[call('read', { path: 'shot.png' }), report('progress')], report('ready')], {
    files: { 'shot.png': PNG },
  });
  await rig.run(2);
  expect(rig.seen.body.messages.slice(-3).map(({ role }) => role)).toEqual(['tool', 'tool', 'user']);
  expect(rig.seen.body.messages.at(-1).content[1].image_url.url).toContain(PNG.toString('base64'));
});

test('an edit is made once, though the process dies between the write and its result', async () => {
  const rig = await Rig.prepared([call('edit', { path: 'a.md', old: 'A', new: 'A $& more' })]);
  await rig.answerStep();
  await rig.runCallAcrossCrash();
  expect([await rig.workspace.output('cat a.md'), await rig.results()]).toEqual(['A $& more', ['Edited a.md.']]);
});

test('a subagent has a transcript and tools of its own, and its Report is the call’s result', async () => {
  const rig = await Rig.prepared(
    [[call('delegate', { task: 'Count. [[sub]]' }), call('delegate', { task: 'More.' })]],
    {
      files: { 'AGENTS.md': 'Be brief.' },
    },
  );
  rig.model.script('sub', [call('reply', { text: 'Hi' }), report('ready', 'Three lines.')]);
  await rig.answerStep();
  expect([await rig.runCall(), await rig.runCall(), await rig.results()]).toEqual([
    { effect: { kind: 'delegated' } },
    { effect: { kind: 'delegated' } },
    [],
  ]);

  const delegation = { ...rig.ref(), index: 0 };
  const step = rig.ref(0, subagentTranscript(delegation));
  await rig.answerStep(step);
  expect(rig.seen.tools).toEqual(['bash', 'job', 'read', 'write', 'edit', 'skill', 'report', 'github_read']);
  expect(rig.seen.text).toMatch(/for a colleague.*Be brief.*Count\./s);
  expect(rig.seen.text).not.toContain('Fix the typo');
  expect((await rig.runCall(0, step)).effect).toBeUndefined();
  await rig.answerStep({ ...step, step: 1 });
  expect((await rig.runCall(0, { ...step, step: 1 })).effect).toEqual({ kind: 'reported', status: 'ready' });

  for (const _ of [1, 2]) await finishDelegation(rig.services, delegation);
  await finishDelegation(rig.services, { ...delegation, index: 1 }, 'It ran out of steps.');
  expect(await rig.results()).toEqual([
    'The subagent reports ready:\nThree lines.',
    'The subagent did not finish: It ran out of steps.',
  ]);
});

test('a write says what it replaced, and an edit says why it changed nothing', async () => {
  const edit = (old, replacement = 'x') => call('edit', { path: 'code', old, new: replacement });
  const write = (path) => call('write', { path, content: 'new\n' });
  const files = { code: 'a\n\tb = 1\na\n', windows: '\uFEFFone\r\ntwo\r\n' };
  const rig = await Rig.prepared(
    [[edit('a'), edit('  b = 1'), edit('c'), edit('b', 'b'), write('windows'), write('new')]],
    {
      files,
    },
  );
  await rig.run();
  expect(await rig.results()).toEqual([
    expect.stringMatching(/more than once, first at line 1 and next at line 3/),
    expect.stringMatching(/matches nothing.*Line 2 has that text with other spaces/),
    expect.stringMatching(/matches nothing.*may have changed/),
    expect.stringMatching(/code is as it was/),
    'Wrote windows. It replaced a file of 2 lines. Unlike yours, that had CRLF line ends and a byte order mark.',
    'Wrote new.',
  ]);
});
