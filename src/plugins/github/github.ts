import { PermanentError } from '../../domain/errors.js';
import type { Forge } from '../../ports/forge.js';
import type { Connection as Connected } from '../../ports/plugin.js';
import type { Source } from '../../ports/source.js';
import { isProtected } from './forge/branches.js';
import { Connection, type GitHubNeeds } from './api/github-client.js';
import { branchOf, commitOf } from './default-branch.js';
import { detailOf } from './messages/detail.js';
import { commitHistory, historyOf } from './messages/history.js';
import { imagesOf } from './messages/images.js';
import { listen } from './intake/listen.js';
import { lookUp } from './messages/look-up.js';
import { people } from './auth/people.js';
import { acknowledge, findSent, send } from './messages/posts.js';
import { findPull, merge, openPull, readPull, updatePull, verdictOn } from './forge/pulls.js';
import { read } from './read.js';
import { checkSetup } from './auth/setup.js';
import { signCommit } from './forge/signed-commits.js';
import { siteOf } from './api/site.js';
import { issueOf, issueThread } from './thread.js';
import { createWebhook } from './intake/webhook.js';

/** Lets a burst of Triggers share one request. */
const RECENT_MS = 2000;

function repositoryOf(thread: string): string {
  const place = issueOf(thread) ?? commitOf(thread);
  if (!place) throw new PermanentError(`${thread} is no Thread on GitHub.`);
  return place.repository;
}

/** GitHub as a Source of Triggers and as the Forge. Nothing is asked of it until a method is called. */
export function createGitHub(needs: GitHubNeeds): Required<Connected> {
  const connection = new Connection(needs);
  const open = connection.open.bind(connection);

  const forge: Forge = {
    name: 'github',
    owns: (name) => !name.includes(':'),
    async repositories() {
      const { enabled, config } = await needs.settings();
      return enabled ? [config.repository, ...config.repositories].filter(Boolean) : [];
    },
    // One that took another's former name is stored with `~` and its id.
    pageOf: (name) => `${siteOf(needs.env.GITHUB_API_URL).pages}/${name.replace(/~\d+$/, '')}`,
    threadOf: issueThread,
    async remote(name) {
      // git cannot renew a token, so a conditional request first shows that this one is still good.
      const { facts, api } = await open(name, { maxAgeMs: 0 });
      return {
        repository: name,
        url: facts.clone_url,
        defaultBranch: facts.default_branch,
        pullRefs: 'refs/pull/*/head',
        isPublic: !facts.private,
        signCommit: connection.credentials.isApp
          ? (draft, signal) => signCommit(api.with({ signal }), draft)
          : undefined,
        token: await api.token(),
      };
    },
    lastingName: (name) => connection.identities.lastingName(name),
    async account() {
      const { agent, site } = await connection.openAny();
      const name = agent.id ? `${agent.id}+${agent.login}` : agent.login;
      return { login: agent.login, email: `${name}@users.noreply.${site.host}` };
    },
    requireIssue: async (name, number) => void (await forge.read(name, `issues/${number}`)),
    hasBranch: async (name, branch) => Boolean(await branchOf(await open(name), branch)),
    isProtected: async (name, branch) => isProtected(await open(name), branch),
    pull: async (name, number) => readPull(await open(name), number),
    findPull: async (name, branch) => findPull(await open(name), branch),
    openPull: async (name, pull, signal) => openPull(await open(name, { signal }), pull),
    updatePull: async (name, number, text) => updatePull(await open(name), number, text),
    verdict: async (name, number, head) => verdictOn(await open(name), number, head),
    merge: async (name, number, head) => merge(await open(name), number, head),
    // This and a job's log follow no redirect, so they need today's name.
    read: async (name, path) => read(await open(name, { maxAgeMs: 0 }), path),
  };

  const source: Source = {
    name: 'github',
    ...people(connection),
    check: (options) => checkSetup(connection, options?.everyFeed),
    listen: (signal) => listen(connection, signal),
    lookUp: (url) => lookUp(connection, url),
    detail: async (trigger) => detailOf(await open(trigger.repository, { maxAgeMs: RECENT_MS }), trigger),
    images: async (trigger) => imagesOf(await open(trigger.repository), trigger),
    acknowledge: async (trigger) => acknowledge(await open(trigger.repository), trigger),
    send: async (post, signal) => send(await open(repositoryOf(post.thread), { signal }), post),
    findSent: async (post, since) => findSent(await open(repositoryOf(post.thread)), post, since),
    async history(thread, latest) {
      const repository = await open(repositoryOf(thread));
      const [issue, sha = ''] = [issueOf(thread), commitOf(thread)?.sha];
      return issue ? historyOf(repository, issue.number, latest) : commitHistory(repository, sha, latest);
    },
    async variables({ repository, thread, pull }) {
      const { login, email } = await forge.account();
      return {
        DSH_SUPERAGENT_GITHUB_REPOSITORY: (await open(repository)).facts.full_name,
        DSH_SUPERAGENT_GITHUB_ACCOUNT: login,
        DSH_SUPERAGENT_GITHUB_COMMIT_EMAIL: email,
        DSH_SUPERAGENT_GITHUB_NUMBER: String(issueOf(thread)?.number ?? ''),
        DSH_SUPERAGENT_GITHUB_PR_HEAD: pull ? `refs/pull/${pull}/head` : '',
      };
    },
  };

  async function doctor(): Promise<string> {
    const kind = connection.credentials.isApp ? 'the App' : 'the account';
    return `Acts as ${kind} ${(await forge.account()).login} on ${(await forge.repositories()).join(', ')}.`;
  }

  return { source, forge, webhook: createWebhook(connection), doctor };
}
