import { z } from 'zod';
import { type Repository, ifSupported } from '../client/github-client.js';
import type { EtagCache } from '../client/repository-api.js';
import { Time } from '../client/schemas.js';
import { OVERLAP_MS } from './list-feed.js';

const MOST_PAGES = 10;

const Run = z.object({
  id: z.number(),
  run_attempt: z.number().optional(),
  status: z.string().nullish(),
  conclusion: z.string().nullish(),
  head_sha: z.string(),
  head_branch: z.string().nullish(),
  head_repository: z.object({ id: z.number() }).nullish(),
  pull_requests: z.array(z.object({ number: z.number().optional() }).nullable()).nullish(),
  created_at: Time.nullish(),
  updated_at: Time.nullish(),
});
export type Run = z.infer<typeof Run>;

const isUnfinished = ({ status }: Run) => status !== 'completed';
const fingerprint = (run?: Run) => [run?.run_attempt, run?.status, run?.conclusion, run?.updated_at].join();
const cursorKey = ({ name }: Pick<Repository, 'name'>) => `github:${name.toLowerCase()}:actions/runs`;

/** Finds the commits whose checks may have changed. Checks have no repository-wide list, but Actions runs do. */
export class ActionsRuns {
  readonly #latest: EtagCache = new Map();
  readonly #running: EtagCache = new Map();
  #seen = new Map<number, Run>();
  /** The cursor: when changes were last handled. Null while no run matters, so that old ones are not read later. */
  #readTo: number | null | undefined;

  /** The runs that started, changed or ended. Call `done` once the resulting Triggers are stored. */
  async changed(repository: Repository): Promise<{ runs: Run[]; done: () => Promise<void> }> {
    const { api, intake } = repository;
    const now = api.client.now();
    this.#readTo ??= z.number().safeParse(await intake.cursor(cursorKey(repository))).data;
    const since = (this.#readTo ?? now) - OVERLAP_MS;
    const list = (etags: EtagCache, options: { query?: Record<string, string>; until?(run: Run): boolean }) =>
      api.with({ etags }).list('actions/runs', Run, { field: 'workflow_runs', pages: MOST_PAGES, ...options });
    // The list goes by when a run was created, so a long or repeated one shows only among those that are running.
    const listed = await ifSupported(repository, 'Actions', async () => [
      ...(await list(this.#running, { query: { status: 'in_progress' } })),
      ...(await list(this.#latest, { until: ({ created_at }) => (created_at ?? 0) < since })),
    ]);

    const [before, present] = [this.#seen, new Map(listed?.map((run) => [run.id, run]))];
    const isNew = (run: Run) =>
      before.has(run.id)
        ? fingerprint(run) !== fingerprint(before.get(run.id))
        : isUnfinished(run) || (run.updated_at ?? 0) >= since;
    const ended = [...before.values()].filter((run) => isUnfinished(run) && !present.has(run.id));
    const runs = [...[...present.values()].filter(isNew), ...ended];
    this.#seen = present;
    return {
      runs,
      done: async () => (runs.length > 0 || !this.#readTo ? this.#moveCursor(repository, now) : undefined),
    };
  }

  /** Clears the cursor, for a poll that has no use for runs. */
  async skip(repository: Repository): Promise<void> {
    if (this.#readTo !== null) await this.#moveCursor(repository, null);
  }

  async #moveCursor(repository: Repository, to: number | null): Promise<void> {
    await repository.intake.saveCursor(cursorKey(repository), to);
    this.#readTo = to;
  }
}
