// Runs a mixed load through the built product while killing it, and audits the result.
import { setTimeout as sleep } from 'node:timers/promises';
import { report } from '../support/model.js';
import { kill } from '../support/processes.js';
import { until, type World } from '../support/world.js';
import { audit } from './audit.js';
import { PLOTS, Story } from './stories.js';

const STORIES_AT_ONCE = 4;
const MAX_WORKERS = 3;
const WRITES = [
  /^POST .*\/issues\/\d+\/comments$/,
  /^POST .*\/replies$/,
  /^POST .*\/pulls$/,
  /^POST .*git-receive-pack$/,
];

export interface Result {
  faults: string[];
  stories: number;
  commands: number;
  lostJobs: number;
  droppedAnswers: number;
  /** Seconds from each restart until a Ticket that was at work took its next step. */
  recoveries: number[];
}

/** Numbers in [0, 1) from a seed (the Park–Miller generator). */
function randomFrom(seed: number) {
  let state = (Math.abs(seed) * 2_654_435_761) % 2_147_483_647 || 1;
  const next = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return { next, pick: <Item>(items: Item[]) => items[Math.floor(next() * items.length)]! };
}

export async function chaos(world: World, seed: number, kills: number, say: (line: string) => void): Promise<Result> {
  const [fate, casting] = [randomFrom(seed), randomFrom(seed + 1e6)];
  const { github, model } = world;
  model.keepBodies = false;
  world.env.SUPERAGENT_POLL_SECONDS = 1;
  await world.start();
  await world.configure('executor', {
    maxWorkers: MAX_WORKERS,
    maxSteps: 1e6,
    maxTurnSeconds: 1e6,
    contextTokens: 8000,
  });

  // One Ticket works throughout, so that there is always work to go on with.
  let isOver = false;
  const steadyStory = new Story(world, 'steady', () =>
    isOver ? { answer: report('ready', 'Done.') } : { run: 'sleep 0.5' },
  );
  const steady = steadyStory.executor;
  steadyStory.asks();
  await until('the steady Ticket works', () => steady.made, 120);

  const stories: Story[] = [];
  const plots = Object.keys(PLOTS);
  const play = async () => {
    while (!isOver) {
      const plot = plots[stories.length] ?? casting.pick(plots);
      const story = new Story(world, `${plot}${stories.length}`);
      stories.push(story);
      await PLOTS[plot]!(story).catch((error: Error) => (story.unfinished = error.message));
      for (const pull of story.pulls) github.closePull('octocat', pull, { merged: false });
    }
  };
  const load = Array.from({ length: STORIES_AT_ONCE }, play);

  let droppedAnswers = 0;
  const recoveries: number[] = [];
  let onDrop = () => {};
  const loseAnswer = (match: RegExp) => {
    const before = () => (droppedAnswers++, onDrop());
    github.faults.push(fate.next() < 0.5 ? { match, drop: true, before } : { match, statusAfter: 502, before });
  };
  WRITES.forEach(loseAnswer);

  for (let count = 1; count <= kills; count++) {
    const match = fate.pick(WRITES);
    if (!github.faults.some((fault) => fault.match === match)) loseAnswer(match);
    // At a random moment, or just as a write has been stored if that comes first.
    await Promise.race([sleep(fate.next() * 3000), new Promise<void>((dropped) => (onDrop = dropped))]);
    const victim = fate.pick(['the worker', 'Temporal', 'both']);
    if (victim !== 'the worker') kill(await until('Temporal runs', () => world.temporalPid), 'SIGKILL');
    if (victim !== 'Temporal') await world.crash({ group: victim === 'both' });

    const [restarted, made] = [performance.now(), steady.made];
    if (victim !== 'Temporal') await world.start();
    // Half of the kills fall into the recovery from the last one.
    if (fate.next() < 0.5 && count < kills) {
      say(`kill ${count}: ${victim}, and the next at once`);
      continue;
    }
    // With only Temporal dead, the step in flight still ends, so it takes two to show that work goes on.
    await until('work goes on', () => steady.made > made + Number(victim === 'Temporal'), 180);
    recoveries.push((performance.now() - restarted) / 1000);
    say(`kill ${count}: ${victim}; work went on after ${recoveries.at(-1)!.toFixed(1)} s`);
  }

  isOver = true;
  await Promise.all(load);
  await steadyStory.hears(steadyStory.issue, /Done\./);
  stories.push(steadyStory);
  github.faults.length = 0;
  const executors = stories.map(({ executor }) => executor);
  return {
    faults: await audit(world, stories, MAX_WORKERS),
    stories: stories.length,
    commands: executors.flatMap(({ asked }) => asked).length,
    lostJobs: executors.flatMap(({ lost }) => lost).length,
    droppedAnswers,
    recoveries,
  };
}
