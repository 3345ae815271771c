import { expect, test } from '@jest/globals';
import { ticketIdOf } from '../../src/workflows/messages.js';
import { bash, call, decide, publish, reply, report } from '../support/model.js';
import { until } from '../support/until.js';
import { useAgent } from './agent.js';
import { BOT, threadOf } from './outside.js';

const agent = useAgent();

const UNREAD = 'One more thing.';
const ANSWER = 'That needs no work.';

/** Takes a Ticket through a whole life, and gives all that the world has seen of it. */
async function wholeLife(thread, helperName) {
  const helper = agent.model.script(helperName, [bash('grep typo'), report('ready', 'It is on line 3.')]);
  const ticket = await agent.ask(
    [
      [bash('ls'), bash('job: build'), call('delegate', { task: helper }), report('waiting')],
      [bash('git commit'), publish(), reply('It is up.'), report('ready', 'Please review.')],
      [bash('mend the review'), publish(), report('ready')],
      [bash('mend the check'), publish(), report('ready')],
      [reply('Will do.'), bash('make it blue'), publish(), report('question', 'This blue?')],
      async () => {
        const id = await onPull(UNREAD, { addressee: 'agent' });
        await until('it is delivered', () => agent.store.triggers.routing(id), 120);
        return report('ready', 'You are welcome.');
      },
    ],
    thread,
  );
  const rests = (count) =>
    ticket.until(`the rest after step ${count}`, ({ steps, turn }) => steps === count && !turn, 240);

  await rests(1);
  ticket.directory.finishJobs();
  const [{ number: pull }] = (await rests(2)).pulls;
  const onPull = (text, fields) => agent.say(threadOf(pull), text, { pull, ...fields });
  await onPull('Rename it.', { kind: 'review', sender: BOT, review: { id: 'r1', approves: false } });
  await rests(3);
  await onPull('Lint failed.', { kind: 'check', head: ticket.directory.pushes.at(-1), result: 'failed' });
  await rests(4);
  await onPull('Make it blue.');
  await rests(5);
  await onPull('', { kind: 'merged' });
  await ticket.reaches('merged', 240);
  await onPull('Thank you.');
  await rests(6);
  await until('the hand-back is answered', () => agent.source.on(threadOf(pull)).includes(ANSWER), 240);
  await until('nothing is left to do', async () => !(await agent.store.checkpoints.isActive(ticket.id)), 240);

  const { outcome, pulls, ci } = await ticket.state();
  const { commands, pushes } = ticket.directory;
  return {
    onIssue: ticket.posts.map((text) => text.replace(String(pull), 'N')),
    onPull: agent.source.on(threadOf(pull)),
    commands,
    pushes,
    pullsOpened: agent.services.forges[0].pulls.filter(({ branch }) => branch.startsWith(`agent/${ticket.id}-`)).length,
    modelCalls: [ticket.requests.length, agent.model.of('executor', helperName).length],
    heard: ticket.requests.at(-1).text.match(/on line 3|Rename it|Lint failed|Make it blue|Thank you|One more/g),
    state: { outcome, rounds: pulls[0].reviewRounds, ci },
  };
}

/** Leaves out what differs from one run to the next. */
const fingerprint = (value) =>
  JSON.stringify(value, (key, part) => (/^(runs|generation|event|workedMs|jobsUntil|\w+At)$/.test(key) ? 0 : part));

/**
 * Replaces the run of the Ticket on `thread` whenever one of its activities, or its subagent's, has done its work and
 * has yet to say so. The next run gets past that boundary, and is replaced at the one after. Gives the boundaries.
 */
function restartAtEveryBoundary(thread) {
  const [boundaries, replaced] = [new Map(), new Set()];
  let restarting = Promise.resolve();
  agent.overrides['*'] = async (proceed, { name, args, info: { workflowExecution } }) => {
    const result = await proceed();
    const id = ticketIdOf(workflowExecution.workflowId.replace(/-s.*/, ''));
    const ticket = id && (await agent.store.tickets.get(id));
    if (ticket?.thread !== thread) return result;
    const boundary = fingerprint([name, args, ticket.state]);
    if (!replaced.has(workflowExecution.runId) && !boundaries.has(boundary)) {
      replaced.add(workflowExecution.runId);
      boundaries.set(boundary, name);
      await (restarting = restarting.then(() => agent.control.recover(id)));
    }
    return result;
  };
  return boundaries;
}

test('a Ticket that is restarted from SQL at every activity boundary does what one that is left alone does', async () => {
  const { router } = agent.model;
  agent.model.router = (request) =>
    request.text.includes(UNREAD) ? decide('ignore', { answer: ANSWER }) : router(request);
  const thread = agent.newThread();
  const boundaries = restartAtEveryBoundary(thread);

  const [alone, restarted] = await Promise.all([
    wholeLife(agent.newThread(), 'first-helper'),
    wholeLife(thread, 'second-helper'),
  ]);

  expect(alone).toMatchObject({
    onIssue: ['It is up.', 'Please review.\n\nhttp://127.0.0.1/pull/N'],
    onPull: ['Will do.', 'This blue?', 'You are welcome.', ANSWER],
    commands: ['ls', 'job: build', 'grep typo', 'git commit', 'mend the review', 'mend the check', 'make it blue'],
    pushes: { length: 4 },
    pullsOpened: 1,
    modelCalls: [6, 2],
    heard: ['on line 3', 'Rename it', 'Lint failed', 'Make it blue', 'Thank you'],
    state: { outcome: 'merged', rounds: 1 },
  });
  expect(restarted).toEqual(alone);
  const kinds =
    'openTicket saveTicket prepareDirectory writeBriefing appendUpdates askModel useTool finishDelegation sendPost killJobs handBack';
  expect([...boundaries.values()]).toEqual(expect.arrayContaining(kinds.split(' ')));
}, 600_000);
