import { setTimeout as sleep } from 'node:timers/promises';
import { bash, report } from '../../test/support/model.js';
import { held, until, type World } from '../../test/support/world.js';
import { shortCommands, warmUp, withWorld } from '../bench-world.js';
import { median, range, ratio, shown, type Measure } from '../figure.js';

/** Starts `count` Tickets. Once each has its sandbox, they all take short steps as fast as they can. */
async function stepsASecond(world: World, name: string, count: number, seconds: number): Promise<number> {
  let [steps, isOver] = [0, false];
  const go = held(bash('true'));
  const busy = shortCommands(5000).map((command) => () => (isOver ? report('ready') : (steps++, command)));
  const names = range(count).map((index) => `${name}-${index}`);
  const issues = names.map((one) => world.ask(one, [bash('ls'), go, ...busy]));
  await until('every sandbox has started', () => names.every((one) => world.steps(one) > 1), 180);
  go.release();
  await sleep(1000);
  const [before, began] = [steps, performance.now()];
  await sleep(seconds * 1000);
  const rate = ((steps - before) * 1000) / (performance.now() - began);
  isOver = true;
  await until('every Ticket has reported', () => issues.every((issue) => world.said(issue).length), 120);
  await until('none is working', async () => (await world.get('state')).load.running === 0);
  return rate;
}

export const throughput: Measure = (size) =>
  withWorld({ executor: { maxWorkers: 30 } }, async (world) => {
    await warmUp(world, size(200, 1));
    const [many, few]: [number[], number[]] = [[], []];
    for (const round of range(size(3, 1))) {
      few.push(await stepsASecond(world, `few-${round}`, 3, size(6, 1)));
      many.push(await stepsASecond(world, `many-${round}`, size(30, 5), size(6, 1)));
    }
    return {
      figures: [
        {
          label: 'Steps a second with 30 Tickets working, beside 3',
          ...ratio(many, few),
          target: { least: 1 },
          behind: `${shown(median(many), 1)}, ${shown(median(few), 1)}`,
        },
      ],
    };
  });
