import { kill, listProcesses, procFile } from './processes.mjs';

/** @import { Bounds } from '../protocol.js' */
/** @import { Jobs } from './jobs.mjs' */

const INTERVAL_MS = 250;

/**
 * Kills the job that uses most whenever the sandbox is past a bound. Without a cgroup the kernel has no limit for the
 * memory of many processes, and it exempts root from the limit on their number.
 * @param {Bounds} bounds @param {Jobs} jobs @returns {void}
 */
export function watchBounds(bounds, jobs) {
  setTimeout(() => {
    void enforce(bounds, jobs)
      .catch(() => undefined)
      .then(() => watchBounds(bounds, jobs));
  }, INTERVAL_MS);
}

/** @param {Bounds} bounds @param {Jobs} jobs */
async function enforce(bounds, jobs) {
  const processes = listProcesses().map(({ pid, environment }) => {
    const status = procFile(pid, 'status');
    /** @param {string} name */
    const field = (name) => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);
    const job = /SUPERAGENT_JOB=\w+\/([a-z0-9-]+)\//.exec(environment)?.[1] ?? '';
    return { pid, job, maxProcesses: field('Threads'), maxMemoryMb: (field('RssAnon') + field('RssShmem')) / 1024 };
  });
  for (const bound of /** @type {const} */ (['maxProcesses', 'maxMemoryMb'])) {
    /** @type {Map<string, number>} */
    const use = new Map();
    for (const one of processes) use.set(one.job, (use.get(one.job) ?? 0) + one[bound]);
    if ([...use.values()].reduce((sum, part) => sum + part, 0) <= bounds[bound]) continue;
    const [job = ''] = [...use].sort((a, b) => b[1] - a[1])[0] ?? [];
    const what = bound === 'maxProcesses' ? 'processes and threads' : 'MiB of memory';
    if (job) await jobs.kill(job, `Killed: this Ticket may use at most ${bounds[bound]} ${what} (${bound}).`);
    else for (const one of processes) if (!one.job) kill(one.pid);
    return;
  }
}
