import { randomUUID } from 'node:crypto';
import { github } from '../../../src/plugins/github/plugin.js';
import { AGENT, GitHub, REPOSITORY } from '../../support/github/github.js';
import { connectPlugin } from '../driver.js';

export async function driveGitHub(folder: string) {
  const server = await GitHub.start(folder, { 'pricing.md': '# Prcing\n' });
  const issue = server.oldIssue('reporter', 'The heading is misspelt.');
  const env = { GITHUB_API_URL: server.apiUrl, GITHUB_TOKEN: server.token };
  return {
    plugin: github,
    connect: (intake) => connectPlugin(github, { env, intake, config: { repository: REPOSITORY, pollSeconds: 0.02 } }),
    close: server.close,
    person: 'octocat',
    mention: `@${AGENT}`,
    write: (text) => server.comment('octocat', issue, text),
    posts: () => server.agentComments(issue).map(({ body }) => body),
    missingThread: `github:${REPOSITORY}#999`,
    goDown: () => server.faults.push({ match: /./, status: 503, lasting: true }),
    revokeCredentials: () => (server.token = 'another'),
    loseNextAnswer: () => server.faults.push({ match: /^POST .*\/comments$/, statusAfter: 502 }),
    repository: REPOSITORY,
    commit: (branch) => server.git.commit(branch, { [`${randomUUID()}.md`]: 'A change.\n' }),
    pullText: (number) => server.issue(number),
  };
}
