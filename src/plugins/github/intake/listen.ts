import { setTimeout } from 'node:timers/promises';
import { RetryableError, messageOf } from '../../../domain/errors.js';
import type { FeedStatus } from '../../../domain/operations/health.js';
import { requireAccess } from '../auth/access.js';
import { toSetupProblem } from '../auth/setup.js';
import { type GitHubClient, configuredRepositories } from '../client/github-client.js';
import type { GitHubSettings } from '../settings.js';
import { Poller } from './poller.js';

const SETTINGS_MS = 500;
const LONGEST_PAUSE_AFTER_ERROR_MS = 30_000;
/** How long a change of the default branch can go unnoticed. */
const FACTS_MS = 600_000;

const pause = (ms: number, signal: AbortSignal) => setTimeout(ms, undefined, { signal }).catch(() => {});

async function reportStatus({ context }: GitHubClient, status: Omit<FeedStatus, 'source'>): Promise<void> {
  await context.intake.report({ source: 'github', ...status }).catch((error: unknown) => {
    context.log.warn({ error: messageOf(error) }, 'Could not store the state of a GitHub feed');
  });
}

async function pollRepository(
  github: GitHubClient,
  name: string,
  pollers: Map<string, Poller>,
  settings: GitHubSettings,
  signal: AbortSignal,
): Promise<void> {
  const { log, secrets } = github.context;
  let client = github.credentials.client(name);
  let last: Pick<FeedStatus, 'lastPollAt' | 'code'> = {};
  let failures = 0;
  // The setup check passes if any repository works, so with several, each one's access is checked here.
  let hasAccess = configuredRepositories(settings).length === 1;
  while (!signal.aborted) {
    let pauseMs = settings.config.pollSeconds * 1000;
    try {
      const repository = await github.openConfigured(name, { signal, maxAgeMs: hasAccess ? FACTS_MS : 0 });
      client = repository.api.client;
      if (!hasAccess) await requireAccess(github, repository);
      hasAccess = true;
      const poller = pollers.get(repository.name) ?? new Poller();
      pollers.set(repository.name, poller);
      await poller.poll(repository, 1 / configuredRepositories(settings).length);
      last = { lastPollAt: new Date().toISOString() };
      await reportStatus(github, { feed: name, state: 'running', ...last, rateLimit: client.rateLimit });
    } catch (error) {
      if (signal.aborted) return;
      const problem = toSetupProblem(error, name);
      const detail = secrets.mask(problem.detail);
      if (problem.code !== last.code) log.warn({ repository: name, detail }, 'A poll of GitHub failed');
      last = { ...last, code: problem.code };
      await reportStatus(github, { feed: name, state: 'error', detail, ...last, rateLimit: client.rateLimit });
      // The access check makes write requests, so the pause doubles with each failure until it passes.
      const usual = Math.min(pauseMs * 2 ** (hasAccess ? 0 : failures++), LONGEST_PAUSE_AFTER_ERROR_MS);
      pauseMs = (error instanceof RetryableError && error.retryAfterMs) || usual;
    }
    await pause(pauseMs, signal);
  }
}

/** Polls each repository on its own until `signal` aborts. A change of settings starts the next polls at once. */
export async function listen(github: GitHubClient, signal: AbortSignal): Promise<void> {
  /** By lasting name. */
  const pollers = new Map<string, Poller>();
  let polled: string[] = [];
  while (!signal.aborted) {
    const settings = await github.context.settings();
    const names = configuredRepositories(settings);
    const idle = [...new Set([...polled, ...names])].filter((name) => !settings.enabled || !names.includes(name));
    for (const name of idle) await reportStatus(github, { feed: name, state: 'paused', code: 'disabled' });
    polled = settings.enabled ? names : [];

    const round = new AbortController();
    const feeds = polled.map((name) => pollRepository(github, name, pollers, settings, round.signal));
    try {
      while (!signal.aborted && JSON.stringify(await github.context.settings()) === JSON.stringify(settings))
        await pause(SETTINGS_MS, signal);
    } finally {
      round.abort();
      await Promise.all(feeds);
    }
  }
}
