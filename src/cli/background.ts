import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { PermanentError } from '../domain/errors.js';
import { findLockHolder, type LockHolder } from '../process/lock.js';
import { stateFiles } from '../process/state-dir.js';
import { waitFor } from '../process/wait.js';

const MAIN = fileURLToPath(new URL('main.js', import.meta.url));
const LARGEST_LOG_BYTES = 20 * 2 ** 20;

/** The first start may have to install Temporal. */
const LONGEST_START_MS = 600_000;
const LONGEST_STOP_MS = 12_000;

/** Starts `serve` apart from this process and its terminal, and waits until it answers. */
export async function startInBackground(stateDir: string, role = 'all'): Promise<LockHolder> {
  const { log } = stateFiles(stateDir);
  const logSize = () => statSync(log, { throwIfNoEntry: false })?.size ?? 0;
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  if (logSize() > LARGEST_LOG_BYTES) renameSync(log, `${log}.1`);
  const from = logSize();
  const output = openSync(log, 'a', 0o600);
  const child = spawn(process.execPath, [MAIN, 'serve', '--role', role], {
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  child.unref();

  const answering = () => {
    const holder = findLockHolder(stateDir);
    return holder?.url && holder.pid === child.pid ? holder : undefined;
  };
  await waitFor(() => (child.exitCode ?? child.signalCode) !== null || answering(), LONGEST_START_MS);
  const holder = answering();
  if (holder) return holder;
  child.kill();
  throw new PermanentError(
    `The agent did not start.\n${readFileSync(log).subarray(from).toString().slice(-4000).trim()}`,
  );
}

/** Stops the process that holds the lock, by force if it is frozen. Gives it, or nothing if none was running. */
export async function stopAgent(stateDir: string): Promise<LockHolder | undefined> {
  const holder = findLockHolder(stateDir);
  if (!holder) return undefined;
  const isGone = () => findLockHolder(stateDir)?.pid !== holder.pid;
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    try {
      process.kill(holder.pid, signal);
    } catch {
      // It has just ended, or is not ours to signal. The lock says which.
    }
    if (await waitFor(isGone, LONGEST_STOP_MS)) return holder;
  }
  throw new PermanentError(
    `Process ${holder.pid} did not stop. Stop it as the user, or in the container, that runs it.`,
  );
}

export function startedLine(stateDir: string, { pid, url }: LockHolder): string {
  return `Running as process ${pid}, at ${url}. Its log is ${stateFiles(stateDir).log}.`;
}
