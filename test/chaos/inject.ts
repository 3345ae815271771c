// What each fault does. It reaches the product only through its processes, its database's lock and the stand-ins.
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { stateFiles } from '../../src/process/state-dir.js';
import type { Postgres } from '../support/postgres.js';
import { kill } from '../support/processes.js';
import type { Product } from '../support/product.js';
import type { World } from '../support/world.js';
import type { Clock } from './clock.js';
import type { Cluster } from './cluster.js';
import type { ClusterKind, Fault, SoleKind } from './plan.js';
import type { Span } from './repeats.js';

export interface Target {
  world: World;
  clock: Clock;
  /** The build that an upgrade leads to. */
  bin: string;
  /** Without it, the database is SQLite. */
  postgres?: Postgres;
  cluster?: Cluster;
  /** Each time from a worker's end until the next one ran. */
  deaths: Span[];
}

type Undo = () => unknown;

/** True from the start in a run that begins with no earlier release. */
export const isUpgraded = ({ world, bin }: Target) => world.bin === bin;

const temporalPid = ({ world, clock }: Target) => clock.until('Temporal runs', () => world.temporalPid, 60);

export async function stopGently({ world, clock }: { world: Product; clock: Clock }): Promise<void> {
  world.child!.kill('SIGTERM');
  await clock.until('the product stops on SIGTERM', () => !world.isRunning, 15);
}

async function restart({ world, deaths, bin }: Target, end: () => Promise<unknown>): Promise<void> {
  const from = Date.now();
  await end();
  world.bin = bin;
  await world.start();
  deaths.push({ from, to: Date.now() });
}

function freeze(...pids: number[]): Undo {
  for (const pid of pids) kill(pid, 'SIGSTOP');
  return () => pids.forEach((pid) => kill(pid, 'SIGCONT'));
}

async function lockSqlite({ world, clock }: Target): Promise<Undo> {
  // SQLite's own waiting would hold up the stand-ins, which share this process.
  const database = new Sqlite(stateFiles(world.stateDir).database, { fileMustExist: true, timeout: 0 });
  await clock.until('the database can be locked', () => database.exec('begin exclusive'), 60);
  return () => database.close();
}

/** Those that last give what ends them. */
const BEGIN: Record<SoleKind, (target: Target) => Promise<Undo | void>> = {
  upgrade: (target) => restart(target, () => stopGently(target)),
  'kill the release, and upgrade': (target) => restart(target, () => target.world.crash()),

  'kill the worker': (target) => restart(target, () => target.world.crash()),
  'kill Temporal': async (target) => kill(await temporalPid(target), 'SIGKILL'),
  async 'kill both'(target) {
    kill(await temporalPid(target), 'SIGKILL');
    await restart(target, () => target.world.crash({ group: true }));
  },

  'freeze the worker': async ({ world }) => freeze(world.child!.pid!),
  'freeze Temporal': async (target) => freeze(await temporalPid(target)),
  'freeze both': async (target) => freeze(await temporalPid(target), target.world.child!.pid!),

  async 'take the database away'(target) {
    const { postgres } = target;
    if (!postgres) return lockSqlite(target);
    await postgres.stop();
    return () => postgres.start();
  },
  async 'take GitHub away'({ world: { github } }) {
    const outage = { match: /./, status: 503, lasting: true };
    github.faults.unshift(outage);
    return () => github.faults.splice(github.faults.indexOf(outage), 1);
  },
  async 'take the model away'({ world: { model } }) {
    const roles = ['executor', 'router', 'memory', 'summary'];
    model.faults = roles.flatMap((role) => Array.from({ length: 1000 }, () => ({ role, status: 503 })));
    return () => (model.faults = []);
  },
};

/** Returns once the fault is over. */
export async function inject(target: Target, { kind, seconds = 0 }: Fault): Promise<void> {
  const undo = await (target.cluster?.begin(kind as ClusterKind, target.deaths) ?? BEGIN[kind as SoleKind](target));
  if (undo) await target.clock.stoppedDuring(() => sleep(seconds * 1000).then(undo));
}
