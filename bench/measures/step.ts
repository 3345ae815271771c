import type { World } from '../../test/support/world.js';
import { intervals, shortCommands, warmUp, withWorld, work } from '../bench-world.js';
import { mean, median, range, ratio, shown, type Measure } from '../figure.js';
import { openPeer } from '../peer.js';
import { cpuMeter, told } from '../usage.js';

/** In these a new pi is still cold, and a new Ticket starts its sandbox. */
const SKIPPED = 10;

/** The mean time of the latest Ticket's model steps and commands, as its activities timed themselves. */
async function ownWork(world: World): Promise<{ model: number; command: number }> {
  const [ticket] = await world.tickets();
  const results = (await world.history(ticket!)).events
    .flatMap((event) => event.activityTaskCompletedEventAttributes?.result?.payloads ?? [])
    .map(({ data = '' }) => JSON.parse(Buffer.from(data, 'base64').toString() || '{}'))
    .filter((result) => 'ms' in result)
    .slice(2 * SKIPPED, -2);
  const meanMs = (isModel: boolean) => mean(results.filter((one) => 'calls' in one === isModel).map(({ ms }) => ms));
  return { model: meanMs(true), command: meanMs(false) };
}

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
    const used = cpu(rounds * steps.length);
    const { model, command } = await ownWork(world);
    return {
      figures: [
        {
          label: 'Time for a step, beside pi',
          ...ratio(ours, theirs),
          target: { most: 2.5 },
          behind: `${shown(median(ours), 1)} ms, ${shown(median(theirs), 1)} ms`,
        },
      ],
      notes: [
        `A short step took CPU time of ${told(used, 'ms', 1)}.`,
        `In the last round a step spent ${shown(model, 1)} ms asking the model, ${shown(command, 1)} ms on its command, and ${shown(ours.at(-1)! - model - command, 1)} ms between those two activities, in Temporal and its SDK.`,
      ],
    };
  });
};
