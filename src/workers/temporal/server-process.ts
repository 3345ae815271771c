import { spawn } from 'node:child_process';
import { readFile, realpath } from 'node:fs/promises';
import { resolve as resolvePath } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '../wait.js';

/**
 * The server would outlive a killed parent and keep its ports. So a shell waits beside it for the end of a pipe that
 * only the parent holds, and then kills it. The server itself takes over the process id that we are given.
 */
const TIED_TO_PARENT = 'exec 3<&0; (read _ <&3; kill -KILL $$) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

export interface ServerProcess {
  pid: number | undefined;
  /** Resolves to the last that it said. */
  ended: Promise<string>;
  hasEnded(): boolean;
  stop(): Promise<void>;
}

export function spawnServer(command: string[], cwd: string, onLine: (line: string) => void): ServerProcess {
  const child = spawn('/bin/sh', ['-c', TIED_TO_PARENT, 'sh', ...command], {
    cwd,
    // In a group of its own, Ctrl-C reaches it only after the workers have let go of it.
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1', TEMPORAL_NOTIFY_ON_NEW_VERSION: 'false' },
  });
  let said = '';
  let hasEnded = false;
  createInterface({ input: child.stderr }).on('line', (line) => {
    said = `${said}\n${line}`.slice(-1000);
    onLine(line);
  });
  const ended = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(message)).on('close', () => resolve(said.trim()));
  }).finally(() => (hasEnded = true));
  return {
    pid: child.pid,
    ended,
    hasEnded: () => hasEnded,
    async stop() {
      child.kill('SIGTERM');
      // It waits long for its own pollers, and has nothing in memory that it has acknowledged.
      await Promise.race([ended, sleep(1500, undefined, { ref: false })]);
      child.kill('SIGKILL');
      await ended;
    },
  };
}

/** Ends the last run's server, should it be alive. It is known by its process id and its database together. */
export async function endOrphan(pidFile: string, database: string): Promise<void> {
  const read = (file: string) => readFile(file, 'utf8').catch(() => '');
  const pid = Number(await read(pidFile));
  const real = (path: string) => realpath(path).catch(() => path);
  const isAlive = async () => {
    const named = /\0--db-filename\0([^\0]+)/.exec(await read(`/proc/${pid}/cmdline`))?.[1];
    return !!named && (await real(resolvePath(`/proc/${pid}/cwd`, named))) === (await real(database));
  };
  if (!(await isAlive())) return;
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended.
  }
  await waitFor(async () => !(await isAlive()), 5000);
}
