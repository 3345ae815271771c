import { describe, expect, test } from '@jest/globals';
import { loadCall } from '../../../src/agent/executor/run-call.js';
import { RetryableError } from '../../../src/domain/errors.js';
import { failOnFullDisk } from '../../support/full-disk.js';
import { call, report } from '../../support/model.js';
import { message } from '../../support/triggers.js';
import { SECRET, until } from '../../workspace/site.js';
import { Rig } from '../rig.js';

const progress = report('progress');

describe.each(['chat', 'responses'])('through the %s API', (api) => {
  const start = async (steps) => (await Rig.start({ settings: { api } })).ask(steps);

  test('a stored answer is not paid for again, even after a restart', async () => {
    const rig = await start([report('ready', 'Done.')]);
    expect(await rig.answerStep()).toEqual({ calls: [{ summary: 'report: ready' }] });
    expect(await rig.restart().answerStep()).toEqual({ calls: [{ summary: 'report: ready' }] });
    expect(rig.model.requests).toHaveLength(1);
    const usage = { inputTokens: Math.ceil(rig.seen.raw.length / 4), cachedTokens: 0, outputTokens: 20 };
    expect((await rig.store.tickets.get(rig.ticket)).usage).toEqual({ ...usage, cost: null });
    const stored = await loadCall(rig.services, { ...rig.ref(), index: 0 });
    expect(JSON.parse(stored.arguments)).toEqual({ status: 'ready', summary: 'Done.' });
  });

  test('an answer that meets a full disk is held, and not paid for again', async () => {
    const rig = await start([report('ready', 'Done.')]);
    failOnFullDisk(rig.store);
    expect(await rig.answerStep()).toEqual({ calls: [{ summary: 'report: ready' }] });
    expect(await rig.restart().answerStep()).toEqual({ calls: [{ summary: 'report: ready' }] });
    expect(rig.model.requests).toHaveLength(1);
  });

  test('each request begins with all of the previous one, across a restart and a gap in the steps', async () => {
    const rig = await start([progress, 'Hmm.', [progress, progress], progress]);
    await rig.run(2);
    rig.restart().step += 5;
    await rig.appendUpdates([{ notice: 'noCall' }]);
    await rig.run(2);
    const bodies = rig.model.requests.map(({ raw }) => raw.slice(0, -2));
    expect(bodies.slice(1).map((body, index) => body.startsWith(bodies[index]))).toEqual([true, true, true]);
    expect(rig.seen.raw).toContain(
      api === 'chat' ? '"reasoning_content":"Thinking."' : '"encrypted_content":"sealed-1"',
    );
  });

  test('slips are told to the model, and leave a history that a strict provider takes', async () => {
    const slips = [
      call('bash', '{"command": "echo cut'),
      call('bash', { cmd: 7 }),
      call('tele port', {}),
      call('bash', '[]'),
    ];
    const rig = await start([slips, '']);
    await rig.run(3);
    expect(await rig.results()).toEqual([
      expect.stringContaining('not a valid JSON object'),
      expect.stringMatching(/invalid arguments.*command/s),
      expect.stringContaining('no tool tele_port'),
      expect.stringContaining('not a valid JSON object'),
    ]);
    expect(await rig.answerStep(rig.ref(1))).toEqual({ calls: [] });
    expect(rig.model.violations).toEqual([]);
  });

  test('calls with the same id each pair with their own result', async () => {
    const twin = (name) => ({ ...call(name, {}), idSuffix: 'same' });
    const rig = await start([[twin('first'), twin('second')], progress]);
    await rig.run(2);
    const [[{ calls }], results] = [await rig.entries('assistant'), await rig.entries('tool')];
    expect(calls[0].id).toBe('call_task_0_same');
    expect(calls.map(({ id }) => results.find(({ callId }) => callId === id).text.split('.')[0])).toEqual([
      'Error: there is no tool first',
      'Error: there is no tool second',
    ]);
  });

  test('a stream that breaks off or goes silent is an outage, and stores nothing', async () => {
    const rig = await start([progress]);
    rig.model.faults.push({ role: 'executor', stream: 'cut' }, { role: 'executor', stream: 'stall' });
    await expect(rig.answerStep()).rejects.toThrow(/broke off/);
    await rig.configure('executor', { silenceSeconds: 0.3 });
    await expect(rig.answerStep()).rejects.toMatchObject({
      name: 'RetryableError',
      message: 'worker-model was silent for 0.3 s.',
    });
    expect(await rig.entries('assistant')).toEqual([]);
  });
});

test('a call that never ran gets a result before the transcript goes on', async () => {
  const rig = await (await Rig.start()).ask([[progress, progress], [progress], progress]);
  await rig.answerStep();
  await rig.runCall(0);
  rig.restart().step = 1;
  await rig.appendUpdates([{ notice: 'retry' }]);
  await rig.answerStep();
  await rig.answerStep(rig.ref(2));
  const none = expect.stringContaining('may not have run');
  const recorded = 'Recorded. This Thread has no status comment, so only the operator can see the summary.';
  expect(await rig.results()).toEqual([recorded, none, none]);
  expect(await rig.runCall(1, rig.ref(0))).toEqual({});
});

test('two attempts at once agree on one answer', async () => {
  const statuses = ['ready', 'failed'];
  const rig = await (
    await Rig.start()
  ).ask([() => until(() => rig.model.requests.length === 2).then(() => report(statuses.pop()))]);
  const [one, other] = await Promise.all([rig.answerStep(), rig.restart().answerStep()]);
  expect(one).toEqual(other);
  expect(await rig.entries('assistant')).toHaveLength(1);
});

test('an answer that comes after the transcript has gone on is not stored', async () => {
  const goOn = () => rig.appendUpdates([{ notice: 'retry' }], rig.ref(1));
  const rig = await (await Rig.start()).ask([() => goOn().then(() => progress)]);
  await expect(rig.answerStep()).rejects.toThrow(RetryableError);
  expect(await rig.entries('assistant')).toEqual([]);
});

test('a stop abandons the model call, and is no fault of the model', async () => {
  const stop = new AbortController();
  const rig = await (await Rig.start()).ask([() => new Promise(() => stop.abort(new Error('Stopped.')))]);
  await expect(rig.answerStep(rig.ref(), stop.signal)).rejects.toThrow('Stopped.');
  expect(await rig.store.install.get('modelHealth')).toBeUndefined();
});

test('health shows an outage until the next answer', async () => {
  const rig = await (await Rig.start()).ask([progress]);
  rig.model.faults.push({ role: 'executor', status: 429, headers: { 'retry-after': '7' } });
  await expect(rig.answerStep()).rejects.toMatchObject({ name: 'RetryableError', retryAfterMs: 7000 });
  expect(await rig.store.install.get('modelHealth')).toMatchObject({ state: 'error', code: 'unreachable' });
  await rig.answerStep();
  expect(await rig.store.install.get('modelHealth')).toEqual({ state: 'running' });
});

test('no secret and no lone surrogate reaches the model or a summary', async () => {
  const rig = await (await Rig.start()).ask([progress, call('skill', { name: `${SECRET} \ud83d` }), progress]);
  await rig.store.triggers.add([message({ text: `${SECRET} and later-known-secret \ud83d` })]);
  await rig.appendUpdates([{ trigger: 'm1', trusted: true }]);
  await rig.run();
  rig.services.secrets.add('later-known-secret');
  expect(await rig.answerStep()).toEqual({ calls: [{ summary: 'skill: [secret] \ufffd' }] });
  await rig.run(2);
  expect(rig.seen.raw).not.toMatch(new RegExp(`${SECRET}|later-known|ud83d`));
});

test('a step reads only what is new in the transcript', async () => {
  const rig = await (await Rig.start()).ask(Array(40).fill(progress));
  await rig.run(30);
  const { transcripts } = rig.store;
  const read = [];
  for (const query of ['after', 'list']) {
    const real = transcripts[query].bind(transcripts);
    transcripts[query] = async (...args) => {
      const rows = await real(...args);
      read.push(...rows);
      return rows;
    };
  }
  await rig.run();
  expect(read.map(({ key }) => key)).toEqual(['answer:29', 'result:29:0']);
});
