// What is wrong after a run, judged from the stand-in GitHub, the git remote, the commands' ledgers and the process list.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { report } from '../support/model.js';
import { held, until, type World } from '../support/world.js';
import { LEDGER, type Executor } from './executor.js';
import type { Story } from './stories.js';

function auditStory({ name, world, issue, pulls, posts, files, moves, executor, unfinished }: Story): string[] {
  const faults = unfinished ? [`unanswered: ${unfinished}`] : [];
  for (const thread of [issue, ...pulls]) {
    const [said, expected] = [world.said(thread), posts.get(thread) ?? []];
    const inOrder = said.length === expected.length && expected.every((post, index) => post.test(said[index]!));
    if (!inOrder)
      faults.push(`posts on #${thread.number}: expected ${expected.join(' ')}, found ${JSON.stringify(said)}`);
  }
  if (pulls.length !== Math.min(files.length, 1)) faults.push(`${pulls.length} pull requests`);
  const branch = `agent/${name}`;
  const commits = world.github.git.sha(branch)
    ? world.github.git.run('log', '--reverse', '--format=%s', `main..${branch}`)
    : '';
  if (commits.trim() !== files.join('\n'))
    faults.push(`commits: expected ${files.join()}, found ${JSON.stringify(commits)}`);
  if (executor.made > moves.length) faults.push('it was woken past a cap, or twice for one event');
  return faults.map((fault) => `${name}: ${fault}`);
}

function auditLedgers(world: World, executors: Executor[]): string[] {
  const tickets = join(world.stateDir, 'tickets');
  const folders = readdirSync(tickets)
    .map((ticket) => join(tickets, ticket, 'work'))
    .filter((work) => existsSync(work))
    .flatMap((work) => readdirSync(work).map((name) => join(work, name)));
  const ledgers = folders.map((folder) => join(folder, '.git', LEDGER)).filter((file) => existsSync(file));
  const runs = new Map<string, number>();
  for (const id of ledgers.flatMap((file) => readFileSync(file, 'utf8').split('\n')))
    runs.set(id, (runs.get(id) ?? 0) + 1);
  return executors.flatMap(({ asked, lost }) =>
    asked.flatMap((id) => {
      const count = runs.get(id) ?? 0;
      return count === 1 || (count === 0 && lost.includes(id)) ? [] : [`command ${id} ran ${count} times`];
    }),
  );
}

/** No slot is left taken if exactly `maxWorkers` new Tickets can work at once. */
async function auditSlots(world: World, maxWorkers: number): Promise<void> {
  const haveEnded = async () => {
    const open = (await world.tickets()).filter(({ outcome }) => !outcome);
    assert(!open.length, open.map(({ id, name, stage }) => `Ticket ${id} (${name}) is ${stage}`).join(', '));
    return true;
  };
  await until('every Ticket has ended', haveEnded, 120);
  const answer = held(report('dropped'));
  const issues = Array.from({ length: maxWorkers + 1 }, (_, index) => world.ask(`probe-${index}`, [answer]));
  const full = JSON.stringify({ running: maxWorkers, queued: 1, maxWorkers });
  await until(
    'every slot can be taken, and no more',
    async () => JSON.stringify((await world.get('state')).load) === full,
    120,
  );
  answer.release();
  for (const issue of issues) await world.reaches(issue, 'ended', 120);
}

async function auditProcesses(world: World): Promise<void> {
  await world.stop();
  await until('no process is left', () => !world.processes().length, 10);
}

export async function audit(world: World, stories: Story[], maxWorkers: number): Promise<string[]> {
  const faults: string[] = [];
  const clean = async () => world.assertClean();
  for (const check of [() => auditSlots(world, maxWorkers), () => auditProcesses(world), clean]) {
    await check().catch((error: Error) => faults.push(error.message));
  }
  return [
    ...stories.flatMap(auditStory),
    ...auditLedgers(
      world,
      stories.map(({ executor }) => executor),
    ),
    ...faults,
  ];
}
