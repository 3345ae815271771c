import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startGitea } from '../support/gitea.js';
import { accept, bash, publish } from '../support/model.js';
import { FIX, inWorld, revision, until } from '../support/world.js';

test(
  'on a real Gitea, a comment becomes a pushed branch and a pull request, and its merge ends the Ticket',
  inWorld(
    async (w) => {
      const gitea = await startGitea(join(w.root, 'gitea'), { 'pricing.md': '# Prcing\n' });
      try {
        const octocat = (method, path, body?) => gitea.as('octocat')(method, `/repos/acme/widgets/${path}`, body);
        Object.assign(w.env, gitea.env);
        await w.start();
        const issue = await octocat('POST', 'issues', { title: 'A typo', body: 'See the heading.' });
        const comments = `issues/${issue.number}/comments`;
        await octocat('POST', comments, { body: `@my-agent fix the typo ${w.model.script('typo', FIX)}` });

        const answer = await until('an answer', async () => (await octocat('GET', comments))[1], 60);
        const [pull] = await octocat('GET', 'pulls');
        expect([pull.head.ref, answer.body]).toEqual(['agent/typo', expect.stringContaining(pull.html_url)]);
        expect(atob((await octocat('GET', 'contents/pricing.md?ref=agent/typo')).content)).toBe('# Pricing\n');

        // Gitea refuses a merge until it has checked the pull request.
        await until('it is merged', () =>
          octocat('POST', `pulls/${pull.number}/merge`, { Do: 'squash' }).then(() => true),
        );
        expect((await w.reaches(issue, 'ended')).outcome).toBe('merged');
      } finally {
        await gitea.close();
      }
    },
    { start: false },
  ),
  600_000,
);

test(
  'an App on Enterprise Server takes an assignment in a second repository, and renews its token on the way',
  inWorld(
    async (w) => {
      const gadgets = w.github.addRepository('acme/gadgets');
      Object.assign(w.env, w.github.installApp(), { GITHUB_TOKEN: undefined });
      await w.start();
      await w.configure('source:github', ({ config }) => (config.repositories = ['acme/gadgets', 'acme/missing']));

      const [commit, , ready] = revision('new.md');
      const steps = [bash('ls'), commit, () => (w.github.expireAppTokens(), publish()), ready];
      const issue = gadgets.oldIssue('reporter', `A page is missing. ${w.model.script('page', steps)}`);
      w.model.router = () => accept('page');
      gadgets.assign('octocat', issue);

      const answer = await until('an answer', () => gadgets.agentComments(issue)[0], 60);
      expect(answer.body).toContain(`${w.github.url}/acme/gadgets/pull/2`);
      expect((await w.step('page', 1)).results).not.toContain('pricing.md');
      expect(gadgets.git.run('log', '-1', '--format=%an', 'agent/page').trim()).toBe('my-agent[bot]');
      expect([w.github.pulls, (await w.tickets())[0].mandate.requester]).toEqual([[], 'octocat']);
      expect((await w.get('state')).health.github).toMatchObject({
        state: 'error',
        detail: expect.stringContaining('acme/missing'),
      });
    },
    { start: false, enterprise: true },
  ),
);

test(
  'an outage of GitHub or the model shows in health, and is waited out',
  inWorld(async (w) => {
    const stateOf = async (part) => (await w.get('state')).health[part].state;
    w.github.faults.push({ match: /^GET /, status: 503, lasting: true });
    w.model.faults.push(...Array.from({ length: 100 }, () => ({ role: 'executor', status: 503 })));
    const issue = w.ask('patient', FIX);
    for (const [part, { faults }] of Object.entries({ github: w.github, model: w.model })) {
      await until(`${part} shows an error`, async () => (await stateOf(part)) === 'error', 60);
      faults.length = 0;
      await until(`${part} is running again`, async () => (await stateOf(part)) === 'running', 60);
    }
    await w.reaches(issue, 'awaiting-review');
    expect(w.said(issue).length).toBe(1);
  }),
);
