import { describe, expect, jest, test } from '@jest/globals';
import { Worker } from '@temporalio/worker';
import { RetryableError, PermanentError } from '../../src/domain/errors.js';
import { BUNDLE } from '../../src/workers/workflow-code.js';
import { SOLE_HOST } from '../../src/workflows/messages.js';
import { bash, call, publish, reply, report } from '../support/model.js';
import { until } from '../support/until.js';
import { eventsOf, useAgent } from './agent.js';
import { threadOf } from './outside.js';

const agent = useAgent();

const never = () => new Promise(() => {});
const WITH_JOB = [bash('job: serve'), report('question', 'Which one?')];

test('a history that this code wrote replays', async () => {
  const helper = agent.model.script('replayed-helper', [bash('ls'), report('ready')]);
  const ticket = await agent.ask([
    [bash('job: build'), call('delegate', { task: helper }), report('waiting')],
    [publish(), report('ready')],
  ]);
  await ticket.until('it waits for its job', ({ jobsUntil }) => jobsUntil);
  ticket.directory.finishJobs();
  await ticket.reaches('awaiting-review');
  await ticket.hears('@agent stop', { addressee: 'agent' });
  expect(await ticket.handle.result()).toBe('stopped');

  const ids = [`worker-${ticket.id}`, `worker-${ticket.id}-s1-1`, 'router', 'slots'];
  const read = async (workflowId) => ({
    workflowId,
    history: await agent.client.workflow.getHandle(workflowId).fetchHistory(),
  });
  const errors = [];
  const options = { workflowBundle: { codePath: BUNDLE } };
  for await (const { error } of Worker.runReplayHistories(options, await Promise.all(ids.map(read))))
    errors.push(error);
  expect(errors).toEqual(ids.map(() => undefined));
});

test('a run holds 150 steps, and the next links to it', async () => {
  const runOf = [];
  agent.overrides.askModel = async (proceed, { args: [{ step }], info }) => {
    runOf[step] = info.workflowExecution.runId;
    return step > 150 ? proceed() : { calls: [{ summary: 'bash: true' }], ms: 0 };
  };
  agent.overrides.useTool = async (proceed, { args: [{ step }] }) => (step > 150 ? proceed() : { ms: 0 });
  const ticket = await agent.ask([report('waiting')]);
  await ticket.reaches('waiting', 110);

  expect([runOf.lastIndexOf(runOf[1]), runOf.length - 1]).toEqual([150, 151]);
  const { currentDetails } = await ticket.handle.query('__temporal_workflow_metadata');
  expect(currentDetails).toContain(`[steps 1 to 150](/namespaces/default/workflows/worker-${ticket.id}/${runOf[1]}/`);
});

test('an outage of the database adds nothing to a history, however often it is tried', async () => {
  const ticket = await agent.ask([report('question'), report('ready', 'Done.')]);
  await ticket.reaches('awaiting-answer');
  let attempts = 0;
  agent.overrides.saveTicket = (_, { info }) => {
    attempts = info.attempt;
    throw new RetryableError('The database is down.', { retryAfterMs: 1 });
  };
  await ticket.hears('This one.');
  await until('a second attempt', () => attempts > 1);
  const [from, { length }] = [attempts, await eventsOf(ticket.handle)];
  await until('five more', () => attempts >= from + 5, 60);
  expect(await eventsOf(ticket.handle)).toHaveLength(length);
  delete agent.overrides.saveTicket;
  expect(await ticket.handle.result()).toBe('completed');
});

test('a message that is delivered twice is read once', async () => {
  const ticket = await agent.ask([report('question'), report('waiting')]);
  await ticket.reaches('awaiting-answer');
  const id = await ticket.hears('The blue one.');
  await ticket.reaches('waiting');
  await agent.store.subscriptions.addDeliveries(ticket.id, [{ id, kind: 'person', thread: ticket.thread }]);
  await agent.control.deliver(await agent.store.tickets.get(ticket.id), [id]);
  await ticket.hears('And a round one.');
  await ticket.until('its third turn is over', ({ steps, turn }) => steps === 3 && !turn);
  expect(ticket.requests.at(-1).text.match(/The blue one|a round one/g)).toEqual(['The blue one', 'a round one']);
});

test('a superseded run cannot save, and goes on from the checkpoint', async () => {
  const ticket = await agent.ask([report('question'), report('waiting')]);
  const state = await ticket.reaches('awaiting-answer');
  await agent.store.checkpoints.supersede(ticket.id);
  await agent.store.checkpoints.save({ ...state, posts: 40 });
  await ticket.hears('This one.');
  expect(await ticket.reaches('waiting')).toMatchObject({ posts: 40, steps: 2, runs: [{}, {}] });
});

test('a step is in the checkpoint before its model is asked, with no save of its own', async () => {
  const [stored, saved] = [[], new Set()];
  let id;
  agent.overrides.askModel = (proceed, { args: [ref] }) => ((id = ref.ticket), proceed());
  agent.overrides.saveTicket = (proceed, { args: [{ steps }] }) => (saved.add(steps), proceed());
  const noteStep = async () => (stored.push((await agent.store.tickets.get(id)).state.steps), bash('ls'));
  const ticket = await agent.ask([noteStep, noteStep, noteStep, report('waiting')]);
  await ticket.reaches('waiting');
  expect([stored, saved.has(2), saved.has(3)]).toEqual([[1, 2, 3], false, false]);
});

test('a run that is superseded between steps asks the model nothing more', async () => {
  const askedBy = [];
  agent.overrides.askModel = async (proceed, { args: [{ ticket, step }], info }) => {
    if (step === 2 && askedBy.length === 1) await agent.store.checkpoints.supersede(ticket);
    const answer = await proceed();
    askedBy.push(answer === 'saveRefused' ? answer : info.workflowExecution.runId);
    return answer;
  };
  const ticket = await agent.ask([bash('ls'), report('waiting')]);
  const { runs } = await ticket.reaches('waiting');
  // The second run finds the first step's answer, and does not ask for it again.
  expect(askedBy).toEqual([runs[0].id, 'saveRefused', runs[1].id, runs[1].id]);
  expect(ticket.requests).toHaveLength(2);
});

describe('a stop', () => {
  test('does not wait for a post, and has it given up', async () => {
    let request;
    const send = jest.spyOn(agent.source, 'send').mockImplementationOnce((_, signal) => {
      request = signal;
      return never();
    });
    const ticket = await agent.ask(WITH_JOB);
    await until('the post is under way', () => request);
    send.mockRestore();
    await agent.control.stop(ticket.id);
    expect(await ticket.handle.result()).toBe('stopped');
    expect([ticket.directory.running, (await ticket.state()).outbox]).toEqual([[], []]);
    await until('the post is given up', () => request.aborted);
    expect(request.reason).toBeInstanceOf(RetryableError);
  });

  test('does not wait for a hand-back', async () => {
    const [answer, handBack] = [agent.hold('askModel'), agent.hold('handBack')];
    const ticket = await agent.ask([report('ready')]);
    await until('the model is asked', () => answer.calls);
    const id = await ticket.hears('One more thing.');
    await until('it is delivered', () => agent.store.triggers.routing(id));
    answer.release();
    await until('the hand-back', () => handBack.calls);
    await agent.control.stop(ticket.id);
    expect(await ticket.handle.result()).toBe('stopped');
  });

  test('kills before it saves, so that a database that is down or frozen holds up no kill', async () => {
    const ticket = await agent.ask(WITH_JOB);
    await ticket.until('it rests', ({ jobsUntil }) => jobsUntil);
    let wasKillSent;
    agent.overrides.saveTicket = async () => {
      const events = await eventsOf(ticket.handle);
      wasKillSent ??= events.some(
        (event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'killJobs',
      );
      throw new RetryableError('The database is down.');
    };
    await ticket.handle.signal('stop');
    await until('the job is killed', () => !ticket.directory.running.length && wasKillSent !== undefined);
    expect([wasKillSent, (await ticket.state()).outcome]).toEqual([true, null]);
    delete agent.overrides.saveTicket;
    expect([await ticket.handle.result(), (await ticket.state()).outcome]).toEqual(['stopped', 'stopped']);
  });

  test('by cancelling the workflow ends its subagent too', async () => {
    const helper = agent.model.script('stopped-helper', [never]);
    const ticket = await agent.ask([call('delegate', { task: helper })]);
    await until('the subagent asks', () => agent.model.of('executor', 'stopped-helper').length);
    await ticket.handle.cancel();
    expect(await ticket.handle.result()).toBe('stopped');
    const child = agent.client.workflow.getHandle(`worker-${ticket.id}-s1-0`);
    await until('the subagent ends', async () => (await child.describe()).status.name !== 'RUNNING');
  });

  test('by terminating the workflow is not undone by a message', async () => {
    const ticket = await agent.ask(WITH_JOB);
    await ticket.reaches('awaiting-answer');
    await ticket.handle.terminate();
    await ticket.hears('This one.');
    await ticket.until('it has cleaned up', ({ outcome, cleanUp }) => outcome === 'stopped' && !cleanUp);
    expect([ticket.requests.length, ticket.directory.running]).toEqual([2, []]);
  });

  test('that comes again leaves nothing to run', async () => {
    const ticket = await agent.ask([report('question')]);
    for (let stops = 0; stops < 2; stops++) {
      await agent.control.stop(ticket.id);
      await ticket.handle.result();
    }
    expect(await agent.store.checkpoints.isActive(ticket.id)).toBe(false);
  });
});

test('a follow-up survives its host’s loss just before or after it is told, and a restart on the next host', async () => {
  const lastOnHost = { before: 'prepareDirectory', after: 'appendUpdates' };
  const hosts = Object.keys(lastOnHost);
  const tickets = await Promise.all(
    hosts.map(async (host) => {
      const ticket = await agent.ask([report('question'), bash('make'), report('waiting')]);
      await Promise.all([agent.startHost(host), ticket.reaches('awaiting-answer')]);
      await agent.store.checkpoints.supersede(ticket.id);
      await agent.store.checkpoints.save({ ...(await ticket.state()), host });
      await agent.store.status.setHost({ ...(await agent.store.hosts.get(SOLE_HOST)), queue: host, disk: 'Full.' });
      await agent.store.directories.claim(ticket.id, host);
      return ticket;
    }),
  );
  const restarted = new Set();
  agent.overrides['*'] = async (proceed, { name, args: [subject], info }) => {
    const host = info.taskQueue.split('@')[1] ?? SOLE_HOST;
    if (name === 'prepareDirectory' && host === SOLE_HOST && !restarted.has(subject)) {
      restarted.add(subject);
      await agent.control.recover(subject);
      throw new RetryableError('The worker died.');
    }
    const result = await proceed();
    if (name === lastOnHost[host]) {
      tickets[hosts.indexOf(host)].directory.prepared = false;
      await agent.store.hosts.delete(host);
      void agent.stopHost(host);
    }
    return result;
  };
  for (const ticket of tickets) await ticket.hears('Use the blue one.');

  for (const ticket of tickets) {
    expect(await ticket.reaches('waiting')).toMatchObject({ host: SOLE_HOST });
    const { text } = ticket.requests.at(-1);
    expect([text.split('Use the blue one.').length - 1, ticket.directory.prepared]).toEqual([1, true]);
    expect(text).toContain('Your directory was lost');
  }
});

describe('a post', () => {
  test.each(['ready', 'question'])(
    'of a Report of %s that is refused blocks, and the Executor is told',
    async (status) => {
      const thread = agent.newThread();
      agent.source.faults.set(thread, new PermanentError('The conversation is locked.'));
      const ticket = await agent.ask([report(status, 'My last words.')], thread);
      const { halt, stage } = await ticket.until('its turn is over', ({ steps, turn }) => steps && !turn);
      expect([stage, halt]).toEqual(['blocked', expect.stringMatching(/locked[^]*My last words/)]);
      await agent.control.retry(ticket.id);
      await ticket.reaches('waiting');
      expect(ticket.requests.at(-1).text).toMatch(/was refused[^]*The conversation is locked/);
    },
  );

  test('that meets an outage is owed, keeps its order and holds no slot', async () => {
    await agent.configure('executor', { maxWorkers: 1 });
    const thread = agent.newThread();
    agent.source.faults.set(thread, new RetryableError('Bad gateway.'));
    const ticket = await agent.ask([reply('First.'), reply('Second.'), report('question', 'Third?')], thread);
    await ticket.until('three posts are owed', ({ outbox }) => outbox.length === 3);
    expect(ticket.requests.at(-1).results).toContain('Not posted yet');

    await (await agent.ask([report('ready')])).reaches('completed');
    expect(await agent.store.status.waitingPosts()).toMatchObject([{ thread, why: 'Bad gateway.' }]);
    agent.source.faults.clear();
    await ticket.until('nothing is owed', ({ outbox }) => !outbox.length);
    expect(ticket.posts).toEqual(['First.', 'Second.', 'Third?']);
  });
});

describe('an idle Ticket', () => {
  const MOMENT_IN_DAYS = 1e-6;

  test('ends, and says so on its pull request', async () => {
    await agent.configure('executor', { idleDays: MOMENT_IN_DAYS });
    const ticket = await agent.ask([[publish(), report('ready')]]);
    const { pulls } = await ticket.reaches('closed');
    await ticket.handle.result();
    expect(agent.source.on(threadOf(pulls[0].number))).toEqual([expect.stringContaining('stopped following')]);
  });

  test('sleeps until its jobs are overdue, then kills them and says so', async () => {
    await agent.configure('executor', { idleDays: MOMENT_IN_DAYS, backgroundSeconds: 3 });
    const ticket = await agent.ask([[bash('job: hang'), report('waiting')]]);
    await ticket.reaches('closed');
    await ticket.handle.result();
    expect([ticket.directory.running, ticket.posts]).toEqual([[], [expect.stringContaining('past their time limit')]]);
    const timers = (await eventsOf(ticket.handle)).filter((event) => event.timerFiredEventAttributes);
    // One for each deadline. The second depends on whether the killed job's end is heard before the Ticket ends.
    expect(timers.length).toBeLessThanOrEqual(2);
  });
});

describe('when the model cannot be used', () => {
  test('an outage that lasts is told once in a turn', async () => {
    let reports = 3;
    agent.overrides.askModel = async (proceed, { args: [, { reportOutage }] }) =>
      reportOutage && reports-- > 0 ? { waitMs: 1 } : proceed();
    const ticket = await agent.ask([bash('ls'), report('ready', 'Done.')]);
    await ticket.reaches('completed');
    expect(ticket.posts).toEqual([expect.stringContaining('is not answering'), 'Done.']);
  });

  test('an automatic retry that fails again posts nothing, and the next one goes on', async () => {
    agent.model.faults.push(...[1, 2].map(() => ({ role: 'executor', status: 401 })));
    const ticket = await agent.ask([report('ready', 'Done.')]);
    for (const steps of [1, 2]) {
      await ticket.until('it fails', (state) => state.stage === 'failed' && state.steps === steps);
      expect(await agent.store.checkpoints.awaitingModel()).toEqual([ticket.id]);
      await agent.control.retry(ticket.id, { automatic: true });
    }
    await ticket.reaches('completed');
    expect(ticket.posts).toEqual([expect.stringContaining('go on by myself'), 'Done.']);
  });
});

describe('a subagent', () => {
  test('spends the steps of its Ticket’s turn', async () => {
    await agent.configure('executor', { maxSteps: 3 });
    const helper = agent.model.script('endless-helper', ['one', 'two', 'three'].map(bash));
    const ticket = await agent.ask([call('delegate', { task: helper })]);
    expect((await ticket.reaches('blocked')).halt).toContain('limit of 3 steps');
    expect(ticket.directory.commands).toEqual(['one', 'two']);
  });

  test('has an outage that lasts told once, and goes on from where it was', async () => {
    let reports = 3;
    agent.overrides.askModel = async (proceed, { args: [{ step }, { reportOutage }] }) =>
      step > 2 && reportOutage && reports-- > 0 ? { waitMs: 1 } : proceed();
    const helper = agent.model.script('patient-helper', [bash('one'), bash('two'), report('ready', 'Found it.')]);
    const ticket = await agent.ask([call('delegate', { task: helper }), report('ready', 'Done.')]);
    await ticket.reaches('completed');
    expect(ticket.posts).toEqual([expect.stringContaining('is not answering'), 'Done.']);
    expect(ticket.directory.commands).toEqual(['one', 'two']);
    expect(ticket.requests.at(-1).results).toContain('Found it.');
  });

  test('gives way to a person, whom the Executor then hears', async () => {
    const running = agent.hold('useTool', ({ transcript }) => transcript !== 'main');
    const helper = agent.model.script('deaf-helper', ['one', 'two', 'three', 'four'].map(bash));
    const ticket = await agent.ask([call('delegate', { task: helper }), report('question')]);
    await until('its first command', () => running.calls);
    const id = await ticket.hears('How is it going?');
    await until('it is delivered', async () => (await agent.store.subscriptions.deliveries(ticket.id, [id])).length);
    running.release();
    await ticket.reaches('awaiting-answer');
    expect(ticket.directory.commands).toEqual(['one', 'two', 'three']);
    expect(ticket.requests.at(-1).text).toMatch(/ended early.*"three".*How is it going/s);
  });

  test('waits for one that a replaced run left behind', async () => {
    const answer = agent.hold('askModel');
    const helper = agent.model.script('second-helper', [report('ready', 'Found it.')]);
    const ticket = await agent.ask([call('delegate', { task: helper }), report('question')]);
    const options = { workflowId: `worker-${ticket.id}-s1-0`, taskQueue: 'nobody' };
    const leftBehind = await agent.client.workflow.start('subagent', options);
    answer.release();
    await until('its start is refused', async () =>
      (await eventsOf(ticket.handle)).some((event) => event.startChildWorkflowExecutionFailedEventAttributes),
    );
    await leftBehind.terminate();
    expect((await ticket.until('its turn is over', ({ turn }) => !turn)).stage).toBe('awaiting-answer');
    expect(ticket.requests.at(-1).results).toContain('Found it.');
  });
});

test('a Forge that is down when a review is due keeps no person waiting, and is asked again', async () => {
  let isDown = true;
  let asked = false;
  let refusals = 0;
  agent.overrides.askForReview = async () => {
    asked = !isDown;
    if (asked) return;
    refusals++;
    // Longer than the minute that the workflow allows, so Temporal gives up at once.
    throw new RetryableError('The Forge is down.', { retryAfterMs: 120_000 });
  };
  const ticket = await agent.ask([[publish(), report('ready')], report('question', 'Which one?')]);
  await ticket.reaches('awaiting-review');
  await until('the Forge is tried', () => refusals > 0);
  isDown = false;
  await ticket.hears('Change one of them.');
  await ticket.reaches('awaiting-answer');
  await until('the review is asked for', () => asked);
  expect(refusals).toBeLessThan(5);
});
