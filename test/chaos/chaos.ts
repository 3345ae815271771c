// Runs a mixed load through the built product while faults strike it, and audits the result.
import { setTimeout as sleep } from 'node:timers/promises';
import { report } from '../support/model.js';
import type { Postgres } from '../support/postgres.js';
import type { TemporalServer } from '../support/temporal-server.js';
import type { World } from '../support/world.js';
import { audit } from './audit.js';
import { CHECK_FILES, CHECK_PLOTS } from './check-stories.js';
import { Clock } from './clock.js';
import { Cluster, HOST_LOST_SECONDS } from './cluster.js';
import { LEDGER } from './executor.js';
import { inject, isUpgraded, type Target } from './inject.js';
import { keepWork } from './keeper.js';
import { KIND_PLOTS, routeKinds } from './kind-stories.js';
import { readLedgers } from './ledgers.js';
import { randomFrom, type Fault, type Kind } from './plan.js';
import { needlessRepeats, recordAttempts, SETUP } from './repeats.js';
import { PLOTS, Story } from './stories.js';

const STORIES_AT_ONCE = 4;
const MAX_WORKERS = 3;
const WRITES = [
  /^POST .*\/issues\/\d+\/comments$/,
  /^POST .*\/replies$/,
  /^PATCH .*\/issues\/comments\/\d+$/,
  /^POST .*\/pulls$/,
  /^POST .*\/reviews$/,
  /^POST .*\/issues$/,
  /^POST .*git-receive-pack$/,
];

export interface Run {
  seed: number;
  faults: Fault[];
  /** The `superagent` to begin with, until the first restart. */
  release?: string;
  postgres?: Postgres;
  /** With it and `postgres`, the product is a cluster. */
  temporal?: TemporalServer;
  say?: (line: string) => void;
}

export interface Result {
  problems: string[];
  stories: number;
  commands: number;
  checks: number;
  lostJobs: number;
  droppedAnswers: number;
  /** How often a Ticket went on in a new directory, and how often that had its saved work. */
  remade: number;
  restored: number;
  /** Seconds from a fault's end until a Ticket that was at work took its next step. */
  recoveries: { kind: Kind; seconds: number }[];
}

export async function chaos(world: World, run: Run): Promise<Result> {
  const { seed, postgres, temporal } = run;
  const clock = new Clock();
  // Read as the run goes, since a disk may be lost or a directory given up.
  const ledger = new Set<string>();
  const readLedger = () => readLedgers(world, LEDGER).reduce((lines, { line }) => lines.add(line), ledger);
  const reading = setInterval(readLedger, 500);
  const cluster = postgres && temporal && new Cluster(world, clock, { postgres, temporal }, seed, readLedger);
  try {
    return await strikeAndAudit({ world, clock, postgres, cluster, bin: world.bin, deaths: [] }, run, readLedger);
  } finally {
    clearInterval(reading);
    cluster?.close();
  }
}

async function strikeAndAudit(target: Target, run: Run, readLedger: () => Set<string>): Promise<Result> {
  const { world, clock, cluster } = target;
  const { seed, faults, release, postgres, say = () => {} } = run;
  const [fate, casting] = [randomFrom(seed + 3e6), randomFrom(seed + 1e6)];
  const { github, model } = world;
  model.keepBodies = false;
  world.bin = release ?? world.bin;
  Object.assign(world.env, { SUPERAGENT_POLL_SECONDS: 1, DATABASE_URL: await postgres?.database() });
  github.git.commit('main', CHECK_FILES);
  await (cluster ?? world).start();
  await world.configure('executor', {
    maxWorkers: MAX_WORKERS,
    maxSteps: 1e6,
    maxTurnSeconds: 1e6,
    contextTokens: 8000,
    setup: SETUP,
    ...(cluster && { hostLostSeconds: HOST_LOST_SECONDS }),
  });
  routeKinds(model);
  let strikeNow = () => {};
  const attempts = recordAttempts(world, () => strikeNow());

  // One Ticket works throughout, so that there is always work to go on with.
  let isOver = false;
  const steadyStory = new Story(target, 'steady', () =>
    isOver ? { answer: [report('progress', 'Finishing.'), report('ready', 'Done.')] } : { run: 'sleep 0.3' },
  );
  const steady = steadyStory.executor;
  steadyStory.lastStatus = /Finishing\./;
  steadyStory.asks();
  await clock.until('the steady Ticket works', () => steady.made, 120);

  const stories: Story[] = [];
  const played = new Set<string>();
  const play = async () => {
    while (!isOver) {
      // An earlier release has no kinds and no checks. The check's story counts on a directory that stays.
      const playable = isUpgraded(target) ? { ...(!cluster && CHECK_PLOTS), ...PLOTS, ...KIND_PLOTS } : PLOTS;
      const plots = Object.keys(playable);
      const plot = plots.find((each) => !played.has(each)) ?? casting.pick(plots);
      played.add(plot);
      const story = new Story(target, `${plot}${stories.length}`);
      stories.push(story);
      await playable[plot]!(story).catch((error: Error) => (story.unfinished = error.message));
      for (const pull of story.pulls) github.closePull('octocat', pull, { merged: false });
    }
  };
  const keep = async ({ hostFaults }: Cluster) => {
    const story = new Story(target, 'keeper');
    stories.push(story);
    const afterThreeFaults = async () => {
      for (const until = hostFaults.length + 3; hostFaults.length <= until && !isOver;) await sleep(200);
      return !isOver;
    };
    await keepWork(story, afterThreeFaults).catch((error: Error) => (story.unfinished = error.message));
    for (const pull of story.pulls) github.closePull('octocat', pull, { merged: false });
  };
  const load = Array.from({ length: STORIES_AT_ONCE }, (_, index) => (cluster && index === 0 ? keep(cluster) : play()));

  let droppedAnswers = 0;
  const loseAnswer = (match: RegExp) => {
    const before = () => (droppedAnswers++, strikeNow());
    github.faults.push(fate.next() < 0.5 ? { match, drop: true, before } : { match, statusAfter: 502, before });
  };
  WRITES.forEach(loseAnswer);

  const recoveries: Result['recoveries'] = [];
  async function strike(fault: Fault, label: string): Promise<void> {
    const match = fate.pick(WRITES);
    if (!github.faults.some((armed) => armed.match === match)) loseAnswer(match);
    // Towards the end of the pause, a write that has just been stored, or a setup or check just begun, cuts it short.
    const lastPart = Math.min(fault.pauseSeconds, 1.5);
    await sleep((fault.pauseSeconds - lastPart) * 1000);
    await Promise.race([sleep(lastPart * 1000), new Promise<void>((now) => (strikeNow = now))]);
    if (![world, ...(cluster?.hosts ?? [])].every(({ isRunning }) => isRunning))
      throw new Error('the product had ended by itself');

    const [struck, deaths] = [new Date().toISOString(), target.deaths.length];
    await inject(target, fault);
    if (!fault.waitsForWork) return say(`${struck} ${label}`);
    const [over, made] = [performance.now(), steady.made];
    // Where the worker lives on, the step in flight may still end, so it takes two to show that work goes on.
    const steps = target.deaths.length > deaths ? 1 : 2;
    await clock.until('work goes on', () => steady.made >= made + steps, 180);
    const seconds = (performance.now() - over) / 1000;
    recoveries.push({ kind: fault.kind, seconds });
    say(`${struck} ${label}; work went on after ${seconds.toFixed(1)} s`);
  }

  const problems: string[] = [];
  for (const [index, fault] of faults.entries()) {
    const label = `${index + 1}: ${fault.kind}${fault.seconds ? ` for ${fault.seconds} s` : ''}`;
    await strike(fault, label).catch((error: Error) => problems.push(`fault ${label}: ${error.message}`));
    if (problems.length) break;
  }

  isOver = true;
  const steadyEnds = steadyStory
    .hears(steadyStory.issue, /Done\./)
    .catch((error: Error) => (steadyStory.unfinished = error.message));
  await Promise.all([...load, steadyEnds]);
  stories.push(steadyStory);
  github.faults.length = 0;
  problems.push(...(await audit(target, stories, readLedger, MAX_WORKERS)));
  const made = attempts();
  const [answers, onHosts] = [made.filter(({ isAnswer }) => isAnswer), made.filter(({ isAnswer }) => !isAnswer)];
  problems.push(...needlessRepeats(answers, target.deaths));
  // Each host looks silent while the database is away or the API cannot read it, and none may lose a Ticket by that.
  problems.push(...needlessRepeats(onHosts, cluster?.hostFaults ?? target.deaths));
  const executors = stories.map(({ executor }) => executor);
  return {
    problems,
    stories: stories.length,
    commands: executors.flatMap(({ asked }) => asked).length,
    checks: made.filter(({ what }) => what.startsWith('the check')).length,
    lostJobs: executors.flatMap(({ lost }) => lost).length,
    droppedAnswers,
    remade: executors.flatMap(({ remade }) => remade).length,
    restored: executors.flatMap(({ remade }) => remade.filter((how) => how === 'restored')).length,
    recoveries,
  };
}
