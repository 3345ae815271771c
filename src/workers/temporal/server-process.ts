import { spawn } from 'node:child_process';
import { readFile, realpath } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { availableParallelism } from 'node:os';
import { resolve as resolvePath } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import pTimeout from 'p-timeout';
import { RetryableError } from '../../domain/errors.js';
import { waitFor } from '../../process/wait.js';
import { kill } from '../../workspace/sandbox/inside/processes.mjs';

const LAUNCHER = fileURLToPath(new URL('launcher.mjs', import.meta.url));

const GO_RUNTIME = {
  // Go collects garbage less often while the server is small.
  GOGC: '300',
  // The server's work is mostly one thing after another, and each further core spins while it looks for some.
  GOMAXPROCS: String(Math.ceil(availableParallelism() / 2)),
};

export interface ServerProcess {
  /** The server's process id, not the launcher's. Nothing if it never started. */
  pid: Promise<number | undefined>;
  /** Resolves at its exit, to the end of its error output. */
  ended: Promise<string>;
  hasEnded(): boolean;
  /** Connects to one of its ports, in the network where it runs. */
  connect(port: number): Promise<Socket>;
  stop(): Promise<void>;
}

export interface ServerOptions {
  /** Goes before the launcher's command line. */
  prefix: string[];
  cwd: string;
  onLine: (line: string) => void;
}

/** Runs `command` by way of launcher.mjs. */
export function spawnServer(command: string[], { prefix, cwd, onLine }: ServerOptions): ServerProcess {
  const [program, ...args] = [...prefix, process.execPath, LAUNCHER, ...command] as [string, ...string[]];
  const child = spawn(program, args, {
    cwd,
    // In a process group of its own, so that Ctrl-C does not end it before the Workers have shut down.
    detached: true,
    // The server is killed when the first pipe closes, as it does at the end of this process.
    stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1', TEMPORAL_NOTIFY_ON_NEW_VERSION: 'false', ...GO_RUNTIME },
  });
  const killGroup = () => child.pid && kill(-child.pid);
  // Without its launcher, a server cannot be reached.
  child.on('exit', killGroup);
  let output = '';
  let hasEnded = false;
  createInterface({ input: child.stderr as Readable }).on('line', (line) => {
    output = `${output}\n${line}`.slice(-1000);
    onLine(line);
  });

  const pending = new Map<number, (socket?: Socket) => void>();
  let lastId = 0;
  child.on('message', ({ id }: { id: number }, socket) => pending.get(id)?.(socket as Socket | undefined));
  const ended = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(message)).on('close', () => resolve(output.trim()));
  }).finally(() => {
    hasEnded = true;
    for (const answer of pending.values()) answer();
  });
  const pid = new Promise<number | undefined>((resolve) => {
    child.once('message', (first: { pid: number }) => resolve(first.pid));
    void ended.then(() => resolve(undefined));
  });

  return {
    pid,
    ended,
    hasEnded: () => hasEnded,
    async connect(port) {
      const id = ++lastId;
      const socket = await new Promise<Socket | undefined>((resolve) => {
        if (!child.connected) return resolve(undefined);
        pending.set(id, resolve);
        child.send({ id, port }, (error) => error && resolve(undefined));
      });
      pending.delete(id);
      if (!socket) throw new RetryableError('The embedded Temporal server is not running.');
      return socket;
    },
    async stop() {
      // A clean stop waits long for pollers. Killing it is safe, since it has written all that it acknowledged.
      child.send('stop', () => {});
      await pTimeout(ended, { milliseconds: 1500, message: false });
      if (!hasEnded) killGroup();
      await ended;
    },
  };
}

/** Kills the server that an earlier start left running. Ids are reused, so its database must match too. */
export async function killOrphan(pidFile: string, database: string): Promise<void> {
  const read = (file: string) => readFile(file, 'utf8').catch(() => '');
  const pid = Number(await read(pidFile));
  const real = (path: string) => realpath(path).catch(() => path);
  const isAlive = async () => {
    const named = /\0--db-filename\0([^\0]+)/.exec(await read(`/proc/${pid}/cmdline`))?.[1];
    return !!named && (await real(resolvePath(`/proc/${pid}/cwd`, named))) === (await real(database));
  };
  if (!(await isAlive())) return;
  kill(pid);
  await waitFor(async () => !(await isAlive()), 5000);
}
