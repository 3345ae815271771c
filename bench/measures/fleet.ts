import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateFiles } from '../../src/process/state-dir.js';
import { report } from '../../test/support/model.js';
import type { World } from '../../test/support/world.js';
import { landmark, withWorld } from '../bench-world.js';
import { median, range, ratio, shown, sum, type Measure } from '../figure.js';
import { cpuMeter, residentMb, told, total } from '../usage.js';
import { addWaitingTickets } from '../waiting-tickets.js';

/** The poller takes a pull request for quiet two minutes after it last saw it change, which can take it a poll. */
const UNTIL_QUIET_MS = 135_000;

/** Delivers `count` pull requests. Gives for each a way to follow it up, which says how long the model took to hear. */
async function deliver(world: World, count: number) {
  const followUps = [];
  for (const index of range(count)) {
    const heard = landmark(report('waiting'));
    const { issue, pull } = await world.delivered(`delivered-${index}`, [heard]);
    followUps.push(async () => {
      const sentAt = performance.now();
      world.github.comment('octocat', pull, 'Does this cover the other page too?');
      const ms = (await heard.reached) - sentAt;
      await world.reaches(issue, 'awaiting-review');
      // What follows a turn, such as distilling lessons, should not slow the next measurement.
      await sleep(400);
      return ms;
    });
  }
  return followUps;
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

/** Two installs side by side, one with 10 Tickets that await review and one with 1,000. */
export const fleet: Measure = (size) =>
  withWorld({}, (large) =>
    withWorld({}, async (small) => {
      const [few, many] = [size(10, 2), size(1000, 20)];
      const [inLarge, inSmall] = await Promise.all([deliver(large, few), deliver(small, few)]);
      await Promise.all([sleep(size(UNTIL_QUIET_MS, 0)), addWaitingTickets(large, many - few)]);
      const seconds = size(60, 2);
      const [quiet, quietSmall] = await Promise.all([quietMinute(large, seconds), quietMinute(small, seconds)]);

      const rounds = [];
      for (const index of range(few)) {
        const ms = { many: await inLarge[index]!(), few: await inSmall[index]!() };
        rounds.push({ ms, mb: { many: total(residentMb(large)), few: total(residentMb(small)) } });
      }
      const compare = (pairs: { many: number; few: number }[], unit: string) => {
        const [ours, theirs] = [pairs.map((pair) => pair.many), pairs.map((pair) => pair.few)];
        return { ...ratio(ours, theirs), behind: `${shown(median(ours))} ${unit}, ${shown(median(theirs))} ${unit}` };
      };
      return {
        figures: [
          {
            label: '1,000 Tickets awaiting review, beside 10: follow-up to the model',
            ...compare(
              rounds.map(({ ms }) => ms),
              'ms',
            ),
            target: { most: 1.2 },
          },
          {
            label: '1,000 Tickets awaiting review, beside 10: resident memory',
            ...compare(
              rounds.map(({ mb }) => mb),
              'MiB',
            ),
            target: { most: 1.5 },
          },
          {
            label: '1,000 Tickets awaiting review: GitHub requests a minute',
            value: quiet.requests,
            unit: '',
            target: { most: 299 },
            behind: `${shown(quietSmall.requests)} with 10`,
          },
        ],
        notes: [
          `With ${shown(many)} Tickets resident memory was ${told(residentMb(large), 'MiB')}; with ${few}, ${told(residentMb(small), 'MiB')}.`,
          `With ${shown(many)} a quiet minute took CPU time of ${told(quiet.cpu, 'ms')}; with ${few}, ${told(quietSmall.cpu, 'ms')}.`,
          `Each further Ticket added ${shown((storedKb(large) - storedKb(small)) / (many - few), 1)} KiB to the two databases.`,
        ],
      };
    }),
  );
