import { setTimeout as sleep } from 'node:timers/promises';
import { intervals, shortCommands, warmUp, withWorld, work } from '../bench-world.js';
import { blocks, ratio, shown, sum, type Measure } from '../figure.js';
import { openPeer } from '../peer.js';

/** One task with a slow model. Both agents mostly wait, so they take it at the same time. */
export const task: Measure = async (size) => {
  const pi = await openPeer();
  return withWorld({}, async (world) => {
    await warmUp(world, size(200, 1));
    const steps = shortCommands(size(50, 5)).map((command) => () => sleep(1000, command));
    const both = await Promise.all([work(world, 'ours', steps), pi(world, 'pi', steps)]);
    const [ours, theirs] = both.map(intervals) as [number[], number[]];
    return {
      figures: [
        {
          label: '50 steps with a model that takes 1 s, beside pi',
          ...ratio(blocks(ours, 5).map(sum), blocks(theirs, 5).map(sum)),
          value: sum(ours) / sum(theirs),
          target: { most: 1.03 },
          behind: `${shown(sum(ours) / 1000, 2)} s, ${shown(sum(theirs) / 1000, 2)} s`,
        },
      ],
    };
  });
};
