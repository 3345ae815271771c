// Failed checks on the default branch, whose head has often moved on by the time that they end.
import { z } from 'zod';
import { DAY_MS } from '../../../domain/time.js';
import { unlessDenied } from '../client/errors.js';
import { type Repository, ifSupported, withEtags } from '../client/github-client.js';
import type { EtagCache } from '../client/repository-api.js';
import { readBranch } from '../forge/branches.js';
import { type Check, checkTriggers, listChecks } from '../forge/checks.js';
import type { Run } from './actions-runs.js';
import { OVERLAP_MS } from './list-feed.js';
import { NO_ACTIVITY, PollBudget, type Activity } from './poll-budget.js';

const MOST_COMMITS = 200;

/** Only failures that ended after `since` count. */
const Commit = z.object({ sha: z.string(), since: z.number(), activeAt: z.number() });
const Stored = z.object({ head: z.string(), commits: z.array(Commit) });
const Listed = z.object({ sha: z.string(), parents: z.array(z.object({ sha: z.string() })) });

interface Watch extends Activity, z.infer<typeof Commit> {
  failures: string;
  etags: EtagCache;
}

const cursorKey = ({ name }: Pick<Repository, 'name'>) => `github:${name.toLowerCase()}:default-branch`;

async function loadState(repository: Repository): Promise<z.infer<typeof Stored> | undefined> {
  return Stored.safeParse(await repository.intake.cursor(cursorKey(repository))).data;
}

async function readHead(repository: Repository): Promise<string | undefined> {
  return (await readBranch(repository, repository.facts.default_branch))?.commit.sha;
}

async function storeFailures(repository: Repository, sha: string, checks: Check[], since: number): Promise<void> {
  const { name, facts, intake } = repository;
  const failed = checks.filter(({ result, endedAt }) => result === 'failed' && endedAt >= since);
  const where = { thread: `github:${name}@${sha}`, head: sha, url: `${facts.html_url}/commit/${sha}` };
  if (failed.length > 0) await intake.add(checkTriggers(repository, failed, where));
}

/** Handles a webhook about `sha`. A fork's branch can share the default branch's name, so only known commits count. */
export async function storeDefaultBranchFailures(repository: Repository, start: number, sha?: string): Promise<void> {
  if (!repository.config.observeCi) return;
  const known = (await loadState(repository))?.commits.find((commit) => commit.sha === sha);
  const commit = known?.sha ?? (await readHead(repository));
  if (commit) await storeFailures(repository, commit, await listChecks(repository, commit), known?.since ?? start);
}

/** The commits that may have been the head between two polls. Those of a merged branch never were. */
async function firstParents(repository: Repository, head: string, previous: string): Promise<string[]> {
  const listed = await ifSupported(repository, 'commits', () =>
    repository.api.list('commits', Listed, { query: { sha: head }, pages: 1 }),
  );
  const parents = new Map(listed?.map(({ sha, parents: [first] }) => [sha, first?.sha]));
  const shas = [];
  for (let sha = parents.get(head); sha && sha !== previous; sha = parents.get(sha)) shas.push(sha);
  return shas;
}

/** Polls the default branch's checks: the head's every time, and those of the last day's commits ever more rarely. */
export class DefaultBranchChecks {
  readonly #watches = new Map<string, Watch>();
  readonly #budget = new PollBudget();
  readonly #etags: EtagCache = new Map();
  /** Null while CI is not observed. */
  #head: string | null | undefined;

  noteRuns({ facts, config }: Pick<Repository, 'facts' | 'config'>, runs: Run[], start: number): void {
    for (const { head_sha, head_branch, head_repository } of config.observeCi ? runs : []) {
      if (head_branch === facts.default_branch && (head_repository?.id ?? facts.id) === facts.id)
        this.#watch({ sha: head_sha, since: start, activeAt: Date.now() }).changed = true;
    }
  }

  /** One task for each commit that is due to be polled. */
  async dueTasks(repository: Repository, start: number, share: number): Promise<(() => Promise<void>)[]> {
    if (!repository.config.observeCi) {
      if (this.#head !== null) await repository.intake.saveCursor(cursorKey(repository), null);
      this.#head = null;
      this.#watches.clear();
      return [];
    }
    await this.#followHead(withEtags(repository, this.#etags), start);
    const all = [...this.#watches.values()];
    const isUrgent = ({ sha, changed }: Watch) => changed || sha === this.#head;
    const others = all.filter((watch) => !isUrgent(watch));
    const due = this.#budget.due(others, Date.now(), share);
    return [...all.filter(isUrgent), ...due].map((watch) => () => pollOne(repository, watch));
  }

  async #followHead(repository: Repository, start: number): Promise<void> {
    if (this.#head === undefined) {
      const earlier = await loadState(repository);
      for (const commit of earlier?.commits ?? []) this.#watch(commit);
      this.#head = earlier?.head;
    }
    const [head, now] = [await readHead(repository), Date.now()];
    if (!head || head === this.#head) return;
    const previous = this.#watches.get(this.#head ?? '');
    if (previous) {
      // Before that, these commits were on some other branch.
      const since = Math.max(start, previous.activeAt + repository.api.client.now() - now - OVERLAP_MS);
      for (const sha of await firstParents(repository, head, previous.sha)) this.#watch({ sha, since, activeAt: now });
      previous.activeAt = now;
    }
    this.#watch({ sha: head, since: start, activeAt: now });
    const newest = [...this.#watches.values()].sort((a, b) => b.activeAt - a.activeAt);
    for (const [index, { sha, activeAt, changed }] of newest.entries())
      if (!changed && (index >= MOST_COMMITS || activeAt < now - DAY_MS)) this.#watches.delete(sha);
    const commits = [...this.#watches.values()].map((watch) => Commit.parse(watch));
    await repository.intake.saveCursor(cursorKey(repository), { head, commits });
    this.#head = head;
  }

  #watch(commit: z.infer<typeof Commit>): Watch {
    const fresh = { ...NO_ACTIVITY, failures: '', etags: new Map() };
    const watch = Object.assign(this.#watches.get(commit.sha) ?? fresh, commit);
    this.#watches.set(commit.sha, watch);
    return watch;
  }
}

async function pollOne(repository: Repository, watch: Watch): Promise<void> {
  watch.polledAt = Date.now();
  // 422 is the answer for a commit that is gone.
  const checks = (await unlessDenied(listChecks(withEtags(repository, watch.etags), watch.sha), 422)) ?? [];
  const failures = JSON.stringify(checks.filter(({ result }) => result === 'failed'));
  if (failures !== watch.failures) await storeFailures(repository, watch.sha, checks, watch.since);
  Object.assign(watch, { failures, changed: false, checksRunning: checks.some(({ result }) => result === 'pending') });
}
