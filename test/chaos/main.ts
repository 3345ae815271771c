import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { inWorld } from '../support/world.js';
import { chaos } from './chaos.js';

function whole(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError('Give a whole number under a million.');
  return Number(text);
}

const { seed, kills } = new Command('npm run chaos --')
  .description('Kills the built product at random while it works between stand-ins, then audits the result.')
  .option('--seed <number>', 'decides the load, the victims and the pauses', whole, randomInt(1e6))
  .option('--kills <number>', 'how many times to kill it', whole, 40)
  .parse()
  .opts();

console.log(`Seed ${seed}, ${kills} kills.`);
await inWorld(
  async (world) => {
    const { faults, recoveries, stories, commands, lostJobs, droppedAnswers } = await chaos(
      world,
      seed,
      kills,
      console.log,
    );
    const sorted = recoveries.sort((a, b) => a - b).map((seconds) => seconds.toFixed(1));
    console.log(
      `${stories} requests, ${commands} commands (${lostJobs} lost and told as such), ${droppedAnswers} answers dropped.`,
    );
    if (sorted.length)
      console.log(`Work went on after ${sorted[sorted.length >> 1]} s at the median, and ${sorted.at(-1)} s at most.`);
    console.log(
      faults.length ? `The audit of seed ${seed} failed:\n${faults.join('\n')}` : `The audit of seed ${seed} is clean.`,
    );
    process.exitCode = faults.length ? 1 : 0;
  },
  { start: false },
)();
