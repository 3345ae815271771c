import { setTimeout as sleep } from 'node:timers/promises';
import { buildRelease } from '../../test/chaos/release.js';
import { bash, report } from '../../test/support/model.js';
import { held, until, type World } from '../../test/support/world.js';
import { shortCommands, warmUp, withWorld } from '../bench-world.js';
import { median, range, ratio, shown, type Measure } from '../figure.js';
import { cpuMeter, total } from '../usage.js';

type Load = { stepsASecond: number; cpuMs: number };

/** Starts `count` Tickets. Once each has its sandbox, they all take short steps as fast as they can. */
async function load(world: World, name: string, count: number, seconds: number): Promise<Load> {
  let [steps, isOver] = [0, false];
  const go = held(bash('true'));
  const busy = shortCommands(5000).map((command) => () => (isOver ? report('ready') : (steps++, command)));
  const names = range(count).map((index) => `${name}-${index}`);
  const issues = names.map((one) => world.ask(one, [bash('ls'), go, ...busy]));
  await until('every sandbox has started', () => names.every((one) => world.steps(one) > 1), 180);
  go.release();
  await sleep(1000);
  const [before, began, cpu] = [steps, performance.now(), cpuMeter(world)];
  await sleep(seconds * 1000);
  const stepsASecond = ((steps - before) * 1000) / (performance.now() - began);
  const cpuMs = total(cpu(Math.max(1, steps - before)));
  isOver = true;
  await until('every Ticket has reported', () => issues.every((issue) => world.said(issue).length), 120);
  await until('none is working', async () => (await world.get('state')).load.running === 0);
  return { stepsASecond, cpuMs };
}

/** This build and the last release by turns, each with 30 Tickets at work. */
export const throughput: Measure = async (size) => {
  const options = { executor: { maxWorkers: 30 } };
  const bin = await buildRelease();
  return withWorld(options, (world) =>
    withWorld({ ...options, beforeStart: (release) => (release.bin = bin) }, async (release) => {
      const [count, seconds] = [size(30, 2), size(8, 1)];
      for (const one of [world, release]) await warmUp(one, size(200, 1));
      const [ours, theirs]: [Load[], Load[]] = [[], []];
      for (const round of range(size(5, 1))) {
        ours.push(await load(world, `ours-${round}`, count, seconds));
        theirs.push(await load(release, `theirs-${round}`, count, seconds));
      }
      const cpu = (rounds: Load[]) => rounds.map(({ cpuMs }) => cpuMs);
      const rate = (rounds: Load[]) => shown(median(rounds.map(({ stepsASecond }) => stepsASecond)), 1);
      return {
        figures: [
          {
            label: 'CPU time for a step with 30 Tickets working, beside release 0.1.0',
            ...ratio(cpu(ours), cpu(theirs)),
            target: { most: 0.7 },
            behind: `${shown(median(cpu(ours)), 1)} ms, ${shown(median(cpu(theirs)), 1)} ms`,
          },
        ],
        notes: [`The 30 Tickets took ${rate(ours)} steps a second together, and ${rate(theirs)} in release 0.1.0.`],
      };
    }),
  );
};
