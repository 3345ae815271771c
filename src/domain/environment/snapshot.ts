/** What is known of a snapshot and of a setup's run, and the rules for which snapshot to use and which to remove. */
import { z } from 'zod';
import { DAY_MS } from '../time.js';

/** Two hashes: of the settings that shape a setup, and of the `cacheKey` files. */
export const SnapshotKey = z.object({ settings: z.string(), files: z.string() });
export type SnapshotKey = z.infer<typeof SnapshotKey>;

export const Snapshot = z.object({
  id: z.string(),
  key: SnapshotKey,
  commit: z.string(),
  builtAt: z.number(),
  bytes: z.number(),
  /** The notes on what its checkout was without, such as a submodule whose host was down. */
  lacks: z.array(z.string()).optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;

export const SetupRun = z.object({
  key: SnapshotKey,
  commit: z.string(),
  startedAt: z.number(),
  seconds: z.number(),
  /** How it failed, such as “ended with exit code 1”. Null if it passed. */
  failure: z.string().nullable(),
  output: z.string(),
});
export type SetupRun = z.infer<typeof SetupRun>;

/** A repository's environment on one host. */
export const EnvironmentStatus = z.object({
  /** Null until the host has read the repository, and while `problem` keeps it from that. */
  plan: z
    .object({
      commands: z.string(),
      packages: z.array(z.string()),
      guessedFrom: z.array(z.string()),
      isEmpty: z.boolean(),
    })
    .nullable(),
  problem: z.string().nullable(),
  isBuilding: z.boolean(),
  lastRun: SetupRun.omit({ key: true }).nullable(),
  snapshots: z.array(Snapshot.omit({ key: true, lacks: true }).extend({ users: z.number() })),
});
export type EnvironmentStatus = z.infer<typeof EnvironmentStatus>;

export interface SnapshotLimits {
  maxSnapshotsMb: number;
  snapshotDays: number;
  minFreeDiskMb: number;
}

export function isSameKey(one: SnapshotKey, other: SnapshotKey): boolean {
  return one.settings === other.settings && one.files === other.files;
}

export function isFresh(time: number, { snapshotDays }: SnapshotLimits, now: number): boolean {
  return now - time < snapshotDays * DAY_MS;
}

/** Whether `run` hung so lately that waiting for it again is of no use. Any other failure is tried again at once. */
export function hasJustHung(run: SetupRun, key: SnapshotKey, setupSeconds: number, now: number): boolean {
  const hung = run.failure !== null && run.seconds >= setupSeconds;
  return hung && isSameKey(run.key, key) && now - run.startedAt < run.seconds * 1000 + DAY_MS / 24;
}

function newestFirst<One extends Snapshot>(snapshots: One[]): One[] {
  return snapshots.toSorted((one, other) => other.builtAt - one.builtAt);
}

export function findExact(snapshots: Snapshot[], key: SnapshotKey): Snapshot | undefined {
  return newestFirst(snapshots).find((one) => isSameKey(one.key, key));
}

/** Only one with the same settings: another toolchain's files would be in the way. */
export function findNearest(snapshots: Snapshot[], key: SnapshotKey): Snapshot | undefined {
  return newestFirst(snapshots).find((one) => one.key.settings === key.settings);
}

/** Those that are too old or were built again, and then the oldest, until the rest fit. Never one that is in use. */
export function chooseRemovals<One extends Snapshot & { isInUse: boolean }>(
  snapshots: One[],
  limits: SnapshotLimits,
  { now, freeMb }: { now: number; freeMb: number },
): One[] {
  const sumBytes = (some: One[]) => some.reduce((sum, { bytes }) => sum + bytes, 0);
  // They give way before the disk is too full for new Tickets, which stop at `minFreeDiskMb`.
  const onDisk = sumBytes(snapshots) + (freeMb - 2 * limits.minFreeDiskMb) * 2 ** 20;
  let room = Math.min(limits.maxSnapshotsMb * 2 ** 20, onDisk) - sumBytes(snapshots.filter(({ isInUse }) => isInUse));
  return newestFirst(snapshots).filter((one) => {
    if (one.isInUse) return false;
    const stays = isFresh(one.builtAt, limits, now) && findExact(snapshots, one.key) === one && one.bytes <= room;
    if (stays) room -= one.bytes;
    return !stays;
  });
}
