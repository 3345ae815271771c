import { z } from 'zod';
import { oneLine } from '../../../domain/text/shorten.js';
import { describeCheckResult, type Trigger } from '../../../domain/trigger/trigger.js';
import { visibleCharacters } from '../../../domain/trigger/visible-text.js';
import { type Repository, ifSupported } from '../client/github-client.js';
import { OptionalText, Time, iso } from '../client/schemas.js';

/** A check run, an Actions run or a commit status. */
export interface Check {
  kind: 'check' | 'run' | 'status';
  id: number;
  attempt?: number;
  name: string;
  result: 'failed' | 'passed' | 'cancelled' | 'pending';
  skipped?: boolean;
  /** For an Actions run: it has jobs that run or are still to come. */
  unfinished?: boolean;
  /** The App that ran it. */
  app: string;
  /** The check suite that it belongs to, which is one run of one workflow for Actions. */
  suite?: number | null;
  workflow?: number | null;
  url?: string | null;
  summary?: string | null;
  startedAt: number;
  endedAt: number;
}

export function toResult(conclusion: string | null | undefined): Check['result'] {
  if (!conclusion || conclusion === 'pending') return 'pending';
  if (['success', 'neutral', 'skipped', 'warning'].includes(conclusion)) return 'passed';
  return ['failure', 'error', 'timed_out', 'startup_failure'].includes(conclusion) ? 'failed' : 'cancelled';
}

const run = z.object({ id: z.number(), name: OptionalText, conclusion: OptionalText, html_url: OptionalText });
const common = ({ id, name, conclusion, html_url }: z.infer<typeof run>) => ({
  id,
  name: name ?? 'CI',
  result: toResult(conclusion),
  skipped: conclusion === 'skipped',
  url: html_url,
});

const CheckRun = run
  .extend({
    started_at: Time.nullish(),
    completed_at: Time.nullish(),
    app: z.object({ slug: OptionalText }).nullish(),
    output: z.object({ title: OptionalText }).nullish(),
    check_suite: z.object({ id: z.number() }).nullish(),
  })
  .transform((it): Check => ({
    ...common(it),
    kind: 'check',
    app: it.app?.slug ?? 'ci',
    suite: it.check_suite?.id,
    summary: it.output?.title,
    startedAt: it.started_at ?? 0,
    endedAt: it.completed_at ?? 0,
  }));

const ActionsRun = run
  .extend({
    status: OptionalText,
    run_attempt: z.number().optional(),
    check_suite_id: z.number().nullish(),
    workflow_id: z.number().nullish(),
    created_at: Time,
    updated_at: Time.nullish(),
  })
  .transform((it): Check => ({
    ...common(it),
    kind: 'run',
    app: 'github-actions',
    attempt: it.run_attempt,
    unfinished: (it.status ?? 'completed') !== 'completed',
    suite: it.check_suite_id,
    workflow: it.workflow_id,
    startedAt: it.created_at,
    endedAt: it.updated_at ?? 0,
  }));

const Status = z
  .object({
    id: z.number(),
    context: z.string(),
    state: OptionalText,
    status: OptionalText,
    description: OptionalText,
    target_url: OptionalText,
    updated_at: Time,
  })
  .transform((it): Check => ({
    kind: 'status',
    id: it.id,
    name: it.context,
    result: toResult(it.state ?? it.status),
    app: 'ci',
    url: it.target_url,
    summary: it.description,
    startedAt: it.updated_at,
    endedAt: it.updated_at,
  }));

function isRepeat(later: Check, earlier: Check): boolean {
  return (['kind', 'name', 'app'] as const).every((field) => later[field] === earlier[field]) && later.id > earlier.id;
}

/** Jobs of one name may run side by side in two workflows. Only one that began after another had ended replaces it. */
function replaces(later: Check, earlier: Check): boolean {
  return isRepeat(later, earlier) && earlier.result !== 'pending' && later.startedAt >= earlier.endedAt;
}

/**
 * Whether a check was cancelled in favour of a newer run. Times cannot tell, since it ends after that run began, and
 * its jobs may lack their final names. So it is matched by workflow where `runs` give one, else by name.
 */
function wasSuperseded(check: Check, checks: Check[], runs: Check[]): boolean {
  if (check.result !== 'cancelled') return false;
  const own = runs.find(({ suite, workflow }) => workflow && suite && suite === check.suite);
  if (!own) return checks.some((other) => isRepeat(other, check));
  return runs.some((other) => other !== own && other.workflow === own.workflow && other.result !== 'cancelled');
}

async function listRuns(repository: Repository, sha: string): Promise<Check[]> {
  const listing = { field: 'workflow_runs', query: { head_sha: sha } };
  return (
    (await ifSupported(repository, 'Actions', () => repository.api.list('actions/runs', ActionsRun, listing))) ?? []
  );
}

/** A job that waits for another has no check yet. Only its Actions run shows that more is to come. */
export async function hasUnfinishedRun(repository: Repository, sha: string): Promise<boolean> {
  return (await listRuns(repository, sha)).some(({ unfinished }) => unfinished);
}

/** The present checks of a commit. A fine-grained token cannot read check runs, and reads Actions runs in their place. */
export async function listChecks(repository: Repository, sha: string): Promise<Check[]> {
  const { api } = repository;
  const commit = `commits/${encodeURIComponent(sha)}`;
  const checkRuns = await ifSupported(repository, 'check runs', () =>
    api.list(`${commit}/check-runs`, CheckRun, { field: 'check_runs' }),
  );
  const needsRuns = checkRuns?.some(({ result }) => result === 'cancelled') ?? true;
  const runs = needsRuns ? await listRuns(repository, sha) : [];
  const statuses = await ifSupported(repository, 'statuses', () =>
    api.list(`${commit}/status`, Status, { field: 'statuses' }),
  );
  const checks = [...(checkRuns ?? runs), ...(statuses ?? [])];
  const isReplaced = (check: Check) => checks.some((other) => replaces(other, check));
  return checks.filter((check) => !isReplaced(check) && !wasSuperseded(check, checks, runs));
}

export function allPassed(checks: Check[]): boolean {
  return checks.length > 0 && checks.every(({ result }) => result === 'passed');
}

/** A Trigger for each finished check of `head`, which is that of a pull request or of the default branch. */
export function checkTriggers(
  repository: Repository,
  checks: Check[],
  where: { thread: string; head: string; url: string; pull?: number; base?: string },
): Trigger[] {
  const { thread, head, pull, base } = where;
  return checks.flatMap(({ kind, id, attempt = 1, name, result, skipped, app, url, summary, endedAt }) => {
    if (result === 'pending') return [];
    const place = pull ? head.slice(0, 7) : `${repository.facts.default_branch} at ${head.slice(0, 7)}`;
    const text = `The check “${name}” ${describeCheckResult(result, skipped)} on ${place}. ${summary ?? ''}`;
    return {
      id: [kind, id, attempt, result, head.slice(0, 7), pull ?? 'default'].join('-'),
      kind: 'check',
      thread,
      repository: repository.name,
      scope: 'ci',
      observed: !pull && repository.config.observeCi,
      sender: { id: `app:${app}`, login: `${app}[bot]`, bot: true },
      text: oneLine(repository.secrets.mask(visibleCharacters(text)), 1000),
      url: url && /^https?:\/\//.test(url) ? url : where.url,
      at: iso(endedAt || repository.api.client.now()),
      ...(pull && { pull }),
      head,
      result,
      allPassed: allPassed(checks),
      allFinished: checks.every((check) => check.result !== 'pending'),
      ...(skipped && { skipped }),
      ref: {
        kind,
        id: String(id),
        name,
        app,
        ...(base && { base }),
        ...(kind === 'check' && { ended: String(Math.floor(endedAt / 1000)) }),
      },
    };
  });
}
