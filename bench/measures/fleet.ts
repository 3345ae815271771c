import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateFiles } from '../../src/process/state-dir.js';
import { report } from '../../test/support/model.js';
import { FIX, type World } from '../../test/support/world.js';
import { landmark, shortCommands, warmUp, withWorld } from '../bench-world.js';
import { median, range, ratio, shown, spreadOf, sum, type Measure } from '../figure.js';
import { cpuMeter, residentMb, told, total } from '../usage.js';
import { addWaitingTickets } from '../waiting-tickets.js';

/** Delivers a pull request after `steps` more steps. Gives a way to follow it up, which says how long the model took to hear. */
async function deliver(world: World, name: string, steps: number) {
  const heard = landmark(report('waiting'));
  const issue = world.ask(name, [...shortCommands(steps), ...FIX, heard]);
  const { pulls } = await world.reaches(issue, 'awaiting-review', 300);
  return async () => {
    const sentAt = performance.now();
    world.github.comment('octocat', world.github.issue(pulls[0]!.number)!, 'Does this cover the other page too?');
    const ms = (await heard.reached) - sentAt;
    await world.reaches(issue, 'awaiting-review');
    // What follows a turn, such as distilling lessons, should not slow the next measurement.
    await sleep(400);
    return ms;
  };
}

async function deliverAll(world: World, steps: number[]) {
  const followUps = [];
  for (const [index, count] of steps.entries()) followUps.push(await deliver(world, `delivered-${index}`, count));
  return followUps;
}

/** A new worker has no workflow in its cache. */
async function restart(world: World, warmUpSteps: number): Promise<void> {
  await world.stop();
  await world.start();
  await warmUp(world, warmUpSteps);
}

/** Requests to GitHub and CPU time in a minute in which nothing happens, counted over `seconds`. */
async function quietMinute(world: World, seconds: number) {
  const [before, cpu] = [world.github.requests.length, cpuMeter(world)];
  await sleep(seconds * 1000);
  return { requests: ((world.github.requests.length - before) * 60) / seconds, cpu: cpu(seconds / 60) };
}

function storedKb({ stateDir }: World): number {
  const { database, temporal } = stateFiles(stateDir);
  return sum([database, temporal].map((file) => statSync(file).size)) / 1024;
}

/** Two installs side by side, one with 10 Tickets that await review and one with 10,000. */
export const fleet: Measure = (size) =>
  withWorld({}, (large) =>
    withWorld({}, async (small) => {
      const [few, many] = [size(10, 2), size(10_000, 20)];
      const short = range(few).map(() => 0);
      const long = range(size(3, 1)).map(() => size(150, 5) - FIX.length - 1);
      const [inLarge, inSmall] = await Promise.all([deliverAll(large, [...short, ...long]), deliverAll(small, short)]);
      await addWaitingTickets(large, many - inLarge.length);
      for (const world of [large, small]) await restart(world, size(50, 1));
      // After a start, the pull requests that changed last count as active for two minutes.
      await sleep(size(135_000, 0));
      const seconds = size(60, 2);
      const [quiet, quietSmall] = await Promise.all([quietMinute(large, seconds), quietMinute(small, seconds)]);

      const rounds = [];
      for (const index of range(few)) {
        const ms = { many: await inLarge[index]!(), few: await inSmall[index]!() };
        rounds.push({ ms, mb: { many: total(residentMb(large)), few: total(residentMb(small)) } });
      }
      const afterLong: number[] = [];
      for (const followUp of inLarge.slice(few)) afterLong.push((await followUp()) / 1000);

      const compare = (pairs: { many: number; few: number }[], unit: string) => {
        const [ours, theirs] = [pairs.map((pair) => pair.many), pairs.map((pair) => pair.few)];
        return { ...ratio(ours, theirs), behind: `${shown(median(ours))} ${unit}, ${shown(median(theirs))} ${unit}` };
      };
      const [times, memory] = [rounds.map(({ ms }) => ms), rounds.map(({ mb }) => mb)];
      const quietCpu = (count: number, { cpu }: typeof quiet) => ({
        label: `${shown(count)} resting Tickets: CPU time in a quiet minute`,
        value: total(cpu) / 1000,
        unit: ' s' as const,
        target: { most: 0.6 },
        behind: told(cpu, 'ms'),
      });
      return {
        figures: [
          {
            label: '10,000 resting Tickets, beside 10: follow-up to the model',
            ...compare(times, 'ms'),
            target: { most: 1.2 },
          },
          {
            label: 'The same follow-up, for a Ticket of 150 steps',
            value: median(afterLong),
            spread: spreadOf(afterLong),
            unit: ' s',
            target: { most: 3 },
            behind: 'among 10,000',
          },
          quietCpu(few, quietSmall),
          quietCpu(many, quiet),
          {
            label: '10,000 resting Tickets, beside 10: resident memory',
            ...compare(memory, 'MiB'),
            target: { most: 1.5 },
          },
          {
            label: '10,000 resting Tickets: GitHub requests a minute',
            value: quiet.requests,
            unit: '',
            target: { most: 299 },
            behind: `${shown(quietSmall.requests)} with 10`,
          },
        ],
        notes: [
          `Each further Ticket added ${shown((storedKb(large) - storedKb(small)) / (many - few), 1)} KiB to the two databases.`,
        ],
      };
    }),
  );
