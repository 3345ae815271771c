import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{ pid: number, parent: number, group: number, environment: string }} Process */

/** A file of a process, or nothing if that has ended. @param {number} pid @param {string} name @returns {string} */
export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** The living processes other than this one. @returns {Process[]} */
export function listProcesses() {
  const all = process.platform === 'linux' ? fromProc() : fromPs();
  return all.filter(({ pid }) => pid !== process.pid);
}

function fromProc() {
  return readdirSync('/proc').flatMap((name) => {
    const pid = Number(name);
    const stat = pid ? procFile(pid, 'stat') : '';
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!stat || state === 'Z') return [];
    return { pid, parent: Number(parent), group: Number(group), environment: procFile(pid, 'environ') };
  });
}

function fromPs() {
  const table = execFileSync('ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,command='], { maxBuffer: 2 ** 28 }).toString();
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s(.*)$/gm)].map(([, pid, parent, group, environment = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    environment,
  }));
}

/**
 * The processes whose environment holds `mark` or that are in `group`, and their descendants. A mark is inherited
 * through `setsid`, is still there after a crash, and unlike a stored process id cannot come to mean a stranger.
 * @param {string} mark @param {number} [group] @returns {number[]}
 */
export function markedProcesses(mark, group) {
  const all = listProcesses();
  const found = new Set(
    all.filter((one) => one.group === group || one.environment.includes(mark)).map(({ pid }) => pid),
  );
  /** @type {Map<number, number[]>} */
  const children = new Map(all.map(({ pid }) => [pid, []]));
  for (const { pid, parent } of all) children.get(parent)?.push(pid);
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** The job that a process's environment names, or else an empty text. @param {string} environment @returns {string} */
export function jobOf(environment) {
  return /SUPERAGENT_JOB=\w+\/([a-z0-9-]+)\//.exec(environment)?.[1] ?? '';
}

/**
 * The job of each process in a sandbox, by its id. One that has cleared its environment has its parent's job, or its
 * group's. The first process is bubblewrap's.
 * @returns {Map<number, string>}
 */
export function findJobs() {
  const all = listProcesses().filter(({ pid }) => pid !== 1);
  /** @type {Map<number, string>} */
  const jobs = new Map();
  for (const { pid, parent, group, environment } of all.sort((a, b) => a.pid - b.pid))
    jobs.set(pid, jobOf(environment) || jobs.get(parent) || jobs.get(group) || '');
  return jobs;
}

/** Kills them, and those that they start meanwhile. @param {string} mark @param {number} [group] @returns {Promise<void>} */
export async function killMarked(mark, group) {
  const deadline = Date.now() + 1000;
  for (let pids; (pids = markedProcesses(mark, group)).length > 0; await sleep(2)) {
    // The group goes in one stroke, which no loop of forks can outrun.
    if (group) kill(-group);
    pids.forEach(kill);
    if (Date.now() > deadline) return;
  }
}

/** @param {number} pid A process, or a group if negative. @returns {void} */
export function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
