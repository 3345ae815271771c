import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { GitHubClient } from '../../../src/plugins/github/client/github-client.js';
import { createGitHub } from '../../../src/plugins/github/github.js';
import { Poller } from '../../../src/plugins/github/intake/poller.js';
import { GitHubSettings } from '../../../src/plugins/github/settings.js';
import { GitHub, REPOSITORY } from '../../support/github/github.js';
import { until as eventually } from '../../support/until.js';

export const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export const until = (probe) => eventually(String(probe), probe);

/** The Source and the Forge over an intake in memory. `restart` keeps the intake and loses all else. */
export function agentOn(env, config = {}) {
  const [triggers, cursors, feeds, follows] = [new Map(), new Map(), new Map(), new Map()];
  const [adds, own] = [[] as any[][], new Set()];
  const intake = {
    async add(batch) {
      adds.push(batch);
      for (const trigger of batch) if (!triggers.has(trigger.id)) triggers.set(trigger.id, trigger);
    },
    find: async (id) => triggers.get(id),
    isOwn: async (_thread, id) => own.has(id),
    followed: async (repository, among) =>
      [...follows]
        .filter(([thread]) => thread.startsWith(`github:${repository}#`) && (among?.includes(thread) ?? true))
        .map(([thread, activeAt]) => ({ thread, activeAt })),
    cursor: async (key) => cursors.get(key),
    saveCursor: async (key, value) => void cursors.set(key, structuredClone(value)),
    cursorKeys: async () => [...cursors.keys()],
    repositories: async () => [...new Set([...triggers.values()].reverse().map(({ repository }) => repository))],
    report: async (status) => void feeds.set(status.feed, status),
  };
  const settings = GitHubSettings.parse({ config: { repository: REPOSITORY, pollSeconds: 0.02, ...config } });
  const quiet = () => {};
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  const context = { env, settings: async () => structuredClone(settings), intake, secrets: new Secrets(), log };
  const fresh = () => ({
    ...createGitHub(context),
    client: new GitHubClient(context),
    poller: new Poller(),
  });

  const agent = {
    ...fresh(),
    intake,
    settings,
    adds,
    cursors,
    own,
    feeds,
    secrets: context.secrets,
    restart: () => void Object.assign(agent, fresh()),
    /** Calls the tool `github_read` for a Ticket in `repository`. */
    async read(repository, path) {
      const [tool] = await agent.tools(repository);
      return (await tool.run({ path }, { ticket: { repository } })).text;
    },
    stored: (kind?: string) => [...triggers.values()].filter((trigger) => !kind || trigger.kind === kind),
    /** One poll, and the Triggers that were new in it. */
    async poll() {
      const before = triggers.size;
      await agent.poller.poll(await agent.client.openConfigured(settings.config.repository));
      return agent.stored().slice(before);
    },
    follow(issue, activeAt = new Date()) {
      const thread = `github:${settings.config.repository}#${issue.number}`;
      follows.set(thread, activeAt.toISOString());
      return thread;
    },
    listen() {
      const stop = new AbortController();
      const listening = agent.source.listen(stop.signal);
      const end = () => (stop.abort(), listening);
      cleanUps.push(end);
      return end;
    },
  };
  return agent;
}

export async function standIn(options = {}) {
  const root = mkdtempSync(join(tmpdir(), 'github-'));
  const github = await GitHub.start(root, { 'pricing.md': '# Prcing\n' }, options);
  cleanUps.push(() => rmSync(root, { recursive: true, force: true }), github.close);
  return github;
}

export const envOf = (github) => ({ GITHUB_API_URL: github.apiUrl, GITHUB_TOKEN: github.token });

/** A stand-in GitHub, and an agent that has made its first start there. */
export async function started(config = {}, env = {}) {
  const github = await standIn();
  const agent = agentOn({ ...envOf(github), ...env }, config);
  const problem = await agent.source.check();
  if (problem) throw new Error(problem.detail);
  return { github, agent };
}

export function pullOn(github, head = 'topic', login = 'maintainer') {
  github.git.commit(head, { 'topic.md': head });
  return github.openPull(login, { head });
}

export const signal = () => new AbortController().signal;
