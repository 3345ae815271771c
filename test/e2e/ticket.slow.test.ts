import { describe, expect, test } from '@jest/globals';
import { AGENT } from '../support/github/github.js';
import { accept, bash, call, decide, publish, reply, report } from '../support/model.js';
import { commit, FIX, held, inWorld, processesWith, uniqueSleep, until } from '../support/world.js';

test(
  'a workflow that is cancelled or terminated is stopped for good, gives its slot back and leaves no job',
  inWorld(async (w) => {
    await w.configure('executor', { maxWorkers: 1 });
    for (const verb of ['cancel', 'terminate']) {
      const job = uniqueSleep();
      const issue = w.ask(verb, [bash(`${job} &`), held(publish())]);
      await w.step(verb, 1);
      const next = w.ask(`after-${verb}`, [report('ready')]);
      await w.reaches(next, 'queued');
      expect(processesWith(job)).not.toEqual([]);

      await w.temporal('workflow', verb, '-w', `worker-${(await w.tickets(issue))[0].id}`);
      expect((await w.reaches(issue, 'ended')).outcome).toBe('stopped');
      await until('the job is gone', () => !processesWith(job).length);
      await w.reaches(next, 'ended');
    }
  }),
);

test(
  'malformed signals stall nothing, and a message that a Ticket never read goes back to Eval',
  inWorld(async (w) => {
    const last = held(report('ready', 'Answered.'));
    const issue = w.ask('first', [last]);
    await w.step('first', 0);
    const [{ id }] = await w.tickets(issue);
    const signals = [
      [`worker-${id}`, 'triggers'],
      [`worker-${id}`, 'slot'],
      [`worker-${id}`, 'retry'],
      ['router', 'evaluate'],
      ['slots', 'request'],
      ['slots', 'release'],
    ];
    for (const [workflow, name] of signals) {
      for (const input of [[], ['--input', '{"a":[null]}'], ['--input', '[7,"forged"]']])
        await w.temporal('workflow', 'signal', '-w', workflow, '--name', name, ...input);
    }

    w.github.comment('octocat', issue, `And this too. ${w.model.script('second', [report('ready', 'That too.')])}`);
    await until('it was delivered', async () => (await w.decisions(issue)).length === 2);
    last.release();
    await until('both are answered', () => w.said(issue).length === 2);
    expect([(await w.tickets(issue)).length, w.steps('first')]).toEqual([2, 1]);
  }),
);

describe('on a pull request that it did not open', () => {
  test(
    'a Ticket is a guest, and a fork’s work is published only with publishForks',
    inWorld(async (w) => {
      const fork = w.github.fork('visitor');
      fork.git.commit('topic', { 'theirs.md': 'Theirs.\n' });
      const pull = w.github.openPull('visitor', { head: 'topic', fork });
      const steps = [
        commit('ours.md'),
        publish(),
        report('ready', 'Read it.'),
        publish(),
        report('ready', 'Published.'),
      ];
      w.github.comment('octocat', pull, `@${AGENT} have a look ${w.model.script('guest', steps)}`);
      expect((await w.step('guest', 2)).results).toMatch(/publishForks/);
      expect((await w.reaches(pull, 'ended')).outcome).toBe('completed');

      await w.configure('executor', { publishForks: true });
      w.github.comment('octocat', pull, 'Just talk between people.');
      w.github.comment('octocat', pull, `@${AGENT} publish it now.`);
      await w.pushed('agent/guest', 'ours.md');
      expect(w.github.git.read('agent/guest', 'theirs.md')).toBe('Theirs.\n');
      expect([w.modelSaw('Just talk between people.'), (await w.decisions(pull)).length]).toEqual([false, 1]);
    }),
  );
});

test(
  'Tickets follow, attach, pass notes, answer each message in its place, and delegate',
  inWorld(async (w) => {
    const other = w.github.oldIssue('reporter', 'A related fault.');
    const answerBoth = ({ text }) => [
      reply('On the other issue.'),
      reply('On the first.', { to: /Message (\S+) from/.exec(text)?.[1] }),
      report('ready'),
    ];
    const { issue, ticket } = await w.delivered('hearer', [answerBoth]);
    const task = `Count. ${w.model.script('sub', [bash('echo 3 > count'), report('ready', 'There are three.')])}`;
    const calls = [
      call('follow', { number: other.number }),
      call('note', { number: issue.number, text: 'Mind the helper.' }),
      call('delegate', { task }),
    ];
    await w.reaches(w.ask('teller', [calls, report('ready')]), 'ended');
    expect((await w.step('teller', 1)).results).toMatch(/Following.*Passed on.*There are three/s);
    expect(w.steps('hearer')).toBe(3);

    w.model.router = () => decide('attach', { ticket: ticket.id });
    w.github.comment('octocat', other, `@${AGENT} this is the same fault.`);
    expect((await w.step('hearer', 3)).text).toMatch(/Mind the helper.*the same fault/s);
    expect(await until('an answer there', () => w.said(other)[0])).toContain('On the other issue.');
    expect(await until('and one on the first', () => w.said(issue)[1])).toContain('On the first.');
  }),
);

test(
  'a Ticket is blocked at its limits, ends when idle, and never takes a branch that is in use',
  inWorld(async (w) => {
    await w.configure('executor', { maxSteps: 2 });
    w.github.git.commit('agent/x', { 'theirs.md': 'Theirs.\n' });
    w.model.router = () => accept('../x');
    const issue = w.ask('limited', [bash('true'), ...FIX]);
    const { id } = await w.reaches(issue, 'blocked');
    expect(w.said(issue)).toEqual([expect.stringContaining('limit of 2 steps')]);

    await w.configure('executor', { maxTokensPerTicket: 1 });
    await w.ok('POST', `tickets/${id}/retry`);
    expect(await until('the budget is told', () => w.said(issue)[1])).toMatch(/maxTokensPerTicket/);
    await w.reaches(issue, 'blocked');

    await w.configure('executor', { maxTokensPerTicket: 1e6, idleDays: 1 / 86_400 });
    await w.ok('POST', `tickets/${id}/retry`);
    expect((await w.reaches(issue, 'ended')).outcome).toBe('closed');
    expect(w.github.pulls.map(({ pull }) => pull.head)).toEqual(['agent/x-2']);
  }),
);
