import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pTimeout from 'p-timeout';
import {
  chooseRemovals,
  findExact,
  findNearest,
  hasJustHung,
  isFresh,
  isSameKey,
  type SetupRun,
  type Snapshot,
  type SnapshotKey,
  type SnapshotLimits,
} from '../../domain/environment/snapshot.js';
import { serially } from '../../domain/serial.js';
import { readFreeMb } from '../disk.js';
import { readKey } from '../environment/recipe.js';
import { TicketRoot } from '../environment/ticket-folder.js';
import { removeTree } from '../folders.js';
import type { Mirror } from '../git/mirror.js';
import type { Host } from '../host.js';
import { killSandbox, type SandboxResources } from '../sandbox/sandbox.js';
import { buildSnapshot, type BuildOrder } from './build.js';
import { SnapshotFolder } from './snapshot-folder.js';

export type Request = Omit<BuildOrder, 'commit' | 'key'>;

/** What a directory starts from. With `isExact`, it has the directory's key. `failed` is the shared build, if it failed. */
export interface Choice {
  snapshot: Snapshot | undefined;
  isExact: boolean;
  failed?: SetupRun;
}

/** A host's snapshots: which one a directory gets, their builds, and their removal. */
export class Snapshots {
  readonly folder: SnapshotFolder;
  /** By key. A build belongs to the host, and goes on when the Ticket that asked for it is stopped. */
  readonly #builds = new Map<string, { mirror: string; built: Promise<SetupRun> }>();
  /** The mirrors whose snapshots are being given to a directory, once for each. */
  readonly #held: string[] = [];
  #cleared: Promise<void> | undefined;
  #limits: SnapshotLimits | undefined;

  constructor(
    private readonly host: Host,
    private readonly resources: SandboxResources,
    private readonly closing: AbortSignal,
  ) {
    this.folder = new SnapshotFolder(host.stateDir);
  }

  /** Calls `use` with the best snapshot for `key`, built first if a trusted branch has that key. None goes meanwhile. */
  async use<T>(
    request: Request,
    key: SnapshotKey,
    signal: AbortSignal,
    use: (choice: Choice) => Promise<T>,
  ): Promise<T> {
    const { name } = request.mirror;
    this.#held.push(name);
    try {
      return await use(await pTimeout(this.#choose(request, key), { milliseconds: Infinity, signal }));
    } finally {
      this.#held.splice(this.#held.indexOf(name), 1);
    }
  }

  /** Builds the base's snapshot, unless that was tried and not yet too long ago. `since` makes an earlier try too old. */
  async buildAhead(request: Request, since = 0): Promise<void> {
    const order = await this.#order(request, request.recipe.base);
    if (!order) return;
    const { mirror, spec, key } = order;
    const last = this.folder.readLastRun(mirror.name);
    const builtAt = findExact(this.folder.list(mirror.name), key)?.builtAt ?? 0;
    const triedAt = last && isSameKey(last.key, key) ? last.startedAt : builtAt;
    if (triedAt < since || !isFresh(triedAt, spec.settings, Date.now())) await this.#build(order);
  }

  isBuilding({ name }: Mirror): boolean {
    return [...this.#builds.values()].some(({ mirror }) => mirror === name);
  }

  async removeExpired(limits: SnapshotLimits): Promise<void> {
    this.#limits = limits;
    await this.#clearScratch();
    await this.#removeExpired();
  }

  /** Waits for the builds, which the closing signal has ended. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.#builds.values()].map(({ built }) => built));
  }

  readonly #removeExpired = serially(async () => {
    const isInUse = (id: string): boolean => this.#held.includes(dirname(id)) || this.folder.countUsers(id) > 0;
    const all = this.folder.list().map((snapshot) => ({ ...snapshot, isInUse: isInUse(snapshot.id) }));
    const present = { now: Date.now(), freeMb: await readFreeMb(this.folder.root) };
    for (const snapshot of this.#limits ? chooseRemovals(all, this.#limits, present) : [])
      if (!isInUse(snapshot.id)) await this.folder.remove(snapshot);
  });

  async #choose(request: Request, key: SnapshotKey): Promise<Choice> {
    const { mirror, spec, recipe, remote } = request;
    const fresh = () =>
      this.folder.list(mirror.name).filter(({ builtAt }) => isFresh(builtAt, spec.settings, Date.now()));
    const find = () => (this.#builds.has(JSON.stringify(key)) ? undefined : findExact(fresh(), key));
    let failed: SetupRun | undefined;
    for (const branch of find() ? [] : new Set([recipe.base, remote.defaultBranch])) {
      const order = await this.#order(request, branch);
      if (!order || !isSameKey(order.key, key)) continue;
      const last = this.folder.readLastRun(mirror.name);
      const hasHung = last && hasJustHung(last, key, spec.settings.setupSeconds, Date.now());
      const run = hasHung || find() ? last : await this.#build(order);
      failed = run?.failure ? run : undefined;
      break;
    }
    const exact = findExact(fresh(), key);
    if (exact) return { snapshot: exact, isExact: true };
    return { snapshot: findNearest(fresh(), key), isExact: false, failed };
  }

  async #order(request: Request, branch: string): Promise<BuildOrder | undefined> {
    const { mirror, recipe } = request;
    const commit = await mirror.git.commit(`refs/heads/${branch}`);
    return commit ? { ...request, commit, key: await readKey(mirror.git, commit, recipe) } : undefined;
  }

  /** Those who need one key at the same time share one build. */
  #build(order: BuildOrder): Promise<SetupRun> {
    const [id, mirror] = [JSON.stringify(order.key), order.mirror.name];
    const run = async (): Promise<SetupRun> => {
      await this.#clearScratch();
      const built = await buildSnapshot(
        { host: this.host, resources: this.resources, snapshots: this.folder },
        order,
        this.closing,
      );
      await this.folder.saveLastRun(mirror, built);
      return built;
    };
    const build = this.#builds.get(id) ?? { mirror, built: run().finally(() => this.#builds.delete(id)) };
    this.#builds.set(id, build);
    return build.built;
  }

  /** Once for each process: ends and deletes the builds that an earlier one left. */
  #clearScratch(): Promise<void> {
    const { scratch } = this.folder;
    const clear = async (): Promise<void> => {
      for (const name of existsSync(scratch) ? await readdir(scratch) : []) {
        await killSandbox(new TicketRoot(join(scratch, name)), this.resources);
        await removeTree(join(scratch, name));
      }
    };
    return (this.#cleared ??= clear().catch((error: unknown) => this.host.log.warn({ error }, 'An old build is left')));
  }
}
