import { expect, test } from '@jest/globals';
import { finishDelegation, interruptSubagent } from '../../../src/agent/executor/delegation.js';
import { subagentTranscript } from '../../../src/domain/executor/step.js';
import { bash, call, report } from '../../support/model.js';
import { THREAD } from '../../support/triggers.js';
import { never, until } from '../../workspace/site.js';
import { Rig } from '../rig.js';

const job = (action, id = '0-0') => call('job', { id, action });
const waiting = (waitSeconds, command) => call('bash', { command, waitSeconds });
const gate = (name) => `until test -e ${name}; do sleep 0.02; done`;

async function start(steps, options) {
  const rig = await Rig.prepared(steps, options);
  const { workspace } = rig;
  const hasWritten = (text, id = '0-0') =>
    until(async () => (await workspace.awaitJob(id, 0, never).catch(() => undefined))?.output.includes(text));
  const deliver = (input) => rig.store.subscriptions.addDeliveries(rig.ticket, [{ thread: THREAD, ...input }]);
  const open = (name) => workspace.writeFile(name, Buffer.from(''));
  return Object.assign(rig, { hasWritten, deliver, open });
}

test('a command that outlasts the usual wait costs one step, however large its waitSeconds', async () => {
  const rig = await start([waiting(1e9, 'sleep 5.3; echo built')]);
  const [{ effect }] = await rig.run();
  expect([effect, await rig.results()]).toEqual([undefined, ['built\n']]);
});

test('a wait and a job’s end give only new output, also to a new worker, and `output` gives all', async () => {
  const command = `echo one; ${gate('a')}; echo two; ${gate('b')}; echo three`;
  const rig = await start([waiting(0.5, command), job('wait'), job('wait'), [job('wait'), job('output')]]);
  await rig.deliver({ id: 'c1', kind: 'person' });
  expect((await rig.run())[0].effect).toEqual({ kind: 'jobRunning', job: '0-0' });
  await rig.open('a');
  await rig.hasWritten('two');
  await rig.restart().run(2);
  await rig.open('b');
  await rig.workspace.awaitJob('0-0', 100_000, never);
  await rig.restart().appendUpdates([{ job: '0-0' }, { job: '8-0' }]);
  expect((await rig.run())[0].effect).toEqual({ kind: 'jobOver', job: '0-0' });

  const [first, second, ...later] = await rig.results();
  // Under load, the first line may come after the first wait.
  expect(`${first}\n${second}`.match(/^\w+$/gm)).toEqual(['one', 'two']);
  expect(later).toEqual([
    expect.stringMatching(/^\[No new output\]\n\[Job 0-0 is still running\]/),
    '[No new output]\n[Job 0-0 ended with exit code 0]',
    'one\ntwo\nthree\n\n[Job 0-0 ended with exit code 0]',
  ]);
  expect((await rig.entries('user')).at(-1).text).toMatch(
    /^Job 0-0 ended with exit code 0. The rest of its output:\n> three\n\nJob 8-0 was lost/,
  );
});

test('output that an attempt read and never stored is given by the next', async () => {
  const rig = await start([waiting(0, `${gate('a')}; echo built`), job('wait')]);
  await rig.run();
  await rig.open('a');
  await rig.answerStep();
  await rig.runCallAcrossCrash();
  expect((await rig.results())[1]).toMatch(/^built\n/);
});

test('a person’s message ends a wait and the later ones of its answer, but lets a quick command end', async () => {
  const slow = waiting(600, `echo begun; ${gate('never')}`);
  const rig = await start([[slow, job('wait'), bash('sleep 0.2; echo quick')]]);
  await rig.deliver({ id: 'bot', kind: 'context', trusted: false });
  const running = rig.run();
  await until(() => rig.store.effects.get(`wait:${rig.ticket}:0-0`));
  expect(await rig.results()).toEqual([]);
  await rig.deliver({ id: 'c1', kind: 'person' });
  expect((await running)[0].effect).toEqual({ kind: 'jobRunning', job: '0-0' });
  const early = expect.stringMatching(/still running.*a person has written/s);
  expect(await rig.results()).toEqual([early, early, 'quick\n']);
});

test('a wait that is taken up again keeps its end, and a stop ends it', async () => {
  const rig = await start([waiting(600, `echo run >> ledger; ${gate('never')}`)]);
  await rig.answerStep();
  const stop = new AbortController();
  const attempt = rig.runCall(0, rig.ref(), stop.signal);
  const key = `wait:${rig.ticket}:0-0`;
  await until(() => rig.store.effects.get(key));
  stop.abort(new Error('Stopped.'));
  await expect(attempt).rejects.toThrow(/Stopped|aborted/);
  await rig.store.effects.moveDeadline(key, (await rig.store.effects.get(key)).deadline, new Date());
  expect((await rig.restart().runCall()).effect.kind).toBe('jobRunning');
  expect(await rig.workspace.output('cat ledger')).toBe('run');
});

test('no wait outlasts the turn’s time limit', async () => {
  const rig = await start([waiting(600, gate('never'))], { settings: { maxTurnSeconds: 1 } });
  expect((await rig.run())[0].effect.kind).toBe('jobRunning');
});

test('a result tells of leftover processes, of bytes that are not text, and of what a kill did', async () => {
  const rig = await start([
    [bash('sleep 100 > /dev/null 2>&1 & echo ok'), job('kill'), bash('printf "caf\\xe9"')],
    [waiting(0, 'sleep 100'), job('kill', '1-0'), job('kill', '9-9')],
  ]);
  await rig.run(2);
  expect(await rig.results()).toEqual([
    expect.stringMatching(/^ok\n\n\[It left processes running.* 0-0 /),
    expect.stringMatching(/ended by itself.*killed now\]$/),
    expect.stringMatching(/^caf\uFFFD\n.*not UTF-8/),
    expect.stringContaining('still running'),
    '[No output]\n[Job 1-0 was killed]',
    expect.stringMatching(/^Error: There is no job/),
  ]);
});

async function delegate(steps) {
  const rig = await start([call('delegate', { task: 'Count. [[sub]]' })]);
  rig.model.script('sub', steps);
  await rig.answerStep();
  await rig.runCall();
  const delegation = { ...rig.ref(), index: 0 };
  const ref = (step) => rig.ref(step, subagentTranscript(delegation));
  return Object.assign(rig, {
    interrupt: (step) => interruptSubagent(rig.services, ref(step)),
    take: async (step) => (await rig.answerStep(ref(step))) && rig.runCall(0, ref(step)),
    finish: async (problem) => (await finishDelegation(rig.services, delegation, problem), (await rig.results())[0]),
  });
}

test('a subagent is asked once for its Report when a person writes, and its open jobs are named', async () => {
  const rig = await delegate([waiting(0, gate('never')), report('blocked', 'Half done.')]);
  expect(await rig.interrupt(1)).toBeUndefined();
  await rig.take(1);
  await rig.deliver({ id: 'c1', kind: 'person' });
  for (const step of [1, 2, 2]) expect(await rig.interrupt(step)).toBeUndefined();
  await rig.take(2);
  expect(rig.seen.results).toMatch(/Wait for it with `job` before you report/);
  expect(rig.seen.text.match(/Call `report` now/g)).toHaveLength(1);
  expect(await rig.finish()).toMatch(/blocked, early because a person has written:\nHalf done.*jobs end: s0-0-1-0\./s);
});

test('no subagent starts while a person waits to be heard', async () => {
  const rig = await delegate([]);
  await rig.deliver({ id: 'c1', kind: 'person' });
  expect(await rig.finish(await rig.interrupt(1))).toMatch(/not started, because a person has written/);
});
