import { expect, test } from '@jest/globals';
import { AGENT } from '../support/github/github.js';
import { accept, bash, decide, report } from '../support/model.js';
import { held, inWorld, until } from '../support/world.js';

const allow = (w, ...ids) =>
  w.configure('policy', ({ sources }) => (sources.github.allowed = ids.map((id) => ({ id }))));
const ask = (w, name, login) => w.ask(name, [report('ready', 'Done.')], login);

test(
  'a team’s members may ask, whoever takes over a login may not, and a flood of strangers costs no model call',
  inWorld(async (w) => {
    w.github.teams['acme/developers'] = ['maintainer'];
    await allow(w, '@OctoCat', 'acme/developers');
    await w.reaches(ask(w, 'member', 'maintainer'), 'ended');

    w.github.release('octocat');
    const taken = ask(w, 'impostor', 'octocat');
    const flooded = w.github.oldIssue('reporter', 'Popular.');
    for (let count = 0; count < 5000; count++)
      w.github.comment(`stranger-${count % 700}`, flooded, `@${AGENT} flood ${count}`);
    await w.reaches(ask(w, 'behind', 'maintainer'), 'ended');
    expect([w.model.of('router').length, w.github.reactions.length, w.said(taken), w.said(flooded)]).toEqual([
      2,
      2,
      [],
      [],
    ]);

    const { code, stdout } = await w.cli('eval', taken.request.html_url);
    expect([code, stdout]).toEqual([0, expect.stringContaining('not on the allowed list')]);
  }),
);

test(
  'a new Policy runs an Eval in flight again, and is told to the Tickets that it affects',
  inWorld(async (w) => {
    const thinking = held(bash('true'));
    const working = w.ask('working', [thinking, report('ready')]);
    await w.step('working', 0);
    w.model.router = held(accept('late'));
    const late = ask(w, 'late');
    await until('its Eval is in flight', () => w.modelSaw('[[late]]'));

    await allow(w, 'maintainer');
    const { decision, policyVersion } = await until('its Decision', async () => (await w.decisions(late))[0]);
    expect([decision, policyVersion]).toEqual(['ignore', (await w.get('settings')).policyVersion]);
    const [ticket] = await w.tickets(working);
    await until('the note is delivered', async () =>
      (await w.history(ticket)).text.includes(`policy:${policyVersion}`),
    );
    thinking.release();
    expect((await w.step('working', 1)).text).toContain('octocat could no longer start this work');
    expect((await w.reaches(working, 'ended')).outcome).toBe('completed');
  }),
);

test(
  'an unavailable Eval is told and can be evaluated again, and a second mention during an Eval joins its Ticket',
  inWorld(async (w) => {
    w.model.faults.push(...[1, 2, 3].map(() => ({ role: 'router', status: 400 })));
    const issue = w.ask('again', [held(report('waiting'))]);
    expect(await until('one line', () => w.said(issue)[0])).toMatch(/could not assess/);
    const [{ id, decision }] = await w.decisions(issue);
    expect([decision, (await w.get('state')).health.evals.state]).toEqual(['unavailable', 'error']);

    const slow = held(accept('again'));
    w.model.router = slow;
    await w.ok('POST', `decisions/${id}/evaluate`);
    await until('it is in flight', () => w.model.of('router').length);
    w.model.router = () => accept('second');
    w.github.comment('octocat', issue, `@${AGENT} and mind the footer.`);
    await w.settle();
    slow.release();
    await until('the second is read as a follow-up', async () => (await w.decisions(issue)).length === 3);
    expect([(await w.tickets()).length, (await w.get('state')).health.evals.state]).toEqual([1, 'running']);

    w.model.router = () => decide('ignore', { answer: 'Nothing to do there.' });
    const idle = ask(w, 'idle');
    expect(await until('the router’s answer', () => w.said(idle)[0])).toContain('Nothing to do there.');
  }),
);

test(
  'the router continues as new without losing a request',
  inWorld(async (w) => {
    const runOf = async () =>
      JSON.parse(await w.temporal('workflow', 'describe', '-w', 'router', '-o', 'json')).workflowExecutionInfo.execution
        .runId;
    const first = await runOf();
    w.model.router = () => decide('ignore');
    const issues = [];
    while ((await runOf()) === first) {
      issues.push(...Array.from({ length: 20 }, () => ask(w, 'many')));
      await until(
        'the last but one batch is decided',
        async () => issues.length < 40 || (await w.get(`decisions?limit=1`)).decisions[0]?.id >= issues.length - 20,
      );
    }
    await until('all are decided', async () => (await w.get('decisions?limit=1')).decisions[0].id === issues.length);
    expect(w.model.of('router').length).toBe(issues.length);
  }),
);
