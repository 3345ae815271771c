import { intervals, shortCommands, warmUp, withWorld, work } from '../bench-world.js';
import { mean, median, range, ratio, shown, type Measure } from '../figure.js';
import { openPeer } from '../peer.js';
import { cpuMeter, told } from '../usage.js';

/** In these a new pi is still cold, and a new Ticket starts its sandbox. */
const SKIPPED = 10;

/** Rounds of instant answers and short commands, by turns in the product and in pi. */
export const step: Measure = async (size) => {
  const pi = await openPeer();
  return withWorld({}, async (world) => {
    const [rounds, steps] = [size(5, 1), shortCommands(SKIPPED + size(100, 10))];
    const stepMs = (requests: { at: number }[]) => mean(intervals(requests).slice(SKIPPED));
    await warmUp(world, size(200, 1));
    const [ours, theirs]: [number[], number[]] = [[], []];
    const cpu = cpuMeter(world);
    for (const round of range(rounds)) {
      ours.push(stepMs(await work(world, `ours-${round}`, steps)));
      theirs.push(stepMs(await pi(world, `pi-${round}`, steps)));
    }
    return {
      figures: [
        {
          label: 'Time for a step, beside pi',
          ...ratio(ours, theirs),
          target: { most: 2.5 },
          behind: `${shown(median(ours), 1)} ms, ${shown(median(theirs), 1)} ms`,
        },
      ],
      notes: [`A short step took CPU time of ${told(cpu(rounds * steps.length), 'ms', 1)}.`],
    };
  });
};
