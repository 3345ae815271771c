// What the product's two lasting processes use, as Linux counts it.
import { readFileSync } from 'node:fs';
import type { World } from '../test/support/world.js';
import { shown } from './figure.js';

const TICK_MS = 10;

interface Usage {
  worker: number;
  temporal: number;
}

const ofBoth = (world: World, read: (pid: number) => number): Usage => ({
  worker: read(world.child!.pid!),
  temporal: read(world.temporalPid),
});

export const residentMb = (world: World) =>
  ofBoth(world, (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024);

function cpuMs(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11);
  return (Number(user) + Number(system)) * TICK_MS;
}

/** Starts counting CPU time. What it gives reads the milliseconds so far, for each of `count` things done. */
export function cpuMeter(world: World): (count: number) => Usage {
  const before = ofBoth(world, cpuMs);
  return (count) => {
    const { worker, temporal } = ofBoth(world, cpuMs);
    return { worker: (worker - before.worker) / count, temporal: (temporal - before.temporal) / count };
  };
}

export const total = ({ worker, temporal }: Usage) => worker + temporal;

export const told = ({ worker, temporal }: Usage, unit: string, digits = 0) =>
  `${shown(worker, digits)} ${unit} in the worker and ${shown(temporal, digits)} ${unit} in Temporal`;
