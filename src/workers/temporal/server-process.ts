import { spawn } from 'node:child_process';
import { readFile, realpath } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { resolve as resolvePath } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { RetryableError } from '../../domain/errors.js';
import { kill } from '../../workspace/sandbox/inside/processes.mjs';
import { waitFor } from '../../process/wait.js';

const LAUNCHER = fileURLToPath(new URL('launcher.mjs', import.meta.url));

export interface ServerProcess {
  /** The server's own. Nothing if it never started. */
  pid: Promise<number | undefined>;
  /** Resolves to the last that it said. */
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
    // In a group of its own, Ctrl-C reaches it only after the workers have let go of it.
    detached: true,
    // The server is killed when the first pipe closes, as it does at the end of this process.
    stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1', TEMPORAL_NOTIFY_ON_NEW_VERSION: 'false' },
  });
  const killGroup = () => child.pid && kill(-child.pid);
  // Without its launcher, a server cannot be reached.
  child.on('exit', killGroup);
  let said = '';
  let hasEnded = false;
  createInterface({ input: child.stderr as Readable }).on('line', (line) => {
    said = `${said}\n${line}`.slice(-1000);
    onLine(line);
  });

  const awaited = new Map<number, (socket?: Socket) => void>();
  let lastId = 0;
  child.on('message', ({ id }: { id: number }, socket) => awaited.get(id)?.(socket as Socket | undefined));
  const ended = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(message)).on('close', () => resolve(said.trim()));
  }).finally(() => {
    hasEnded = true;
    for (const answer of awaited.values()) answer();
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
        awaited.set(id, resolve);
        child.send({ id, port }, (error) => error && resolve(undefined));
      });
      awaited.delete(id);
      if (!socket) throw new RetryableError('The embedded Temporal server is not running.');
      return socket;
    },
    async stop() {
      // It waits long for its own pollers, and has nothing in memory that it has acknowledged.
      child.send('stop', () => {});
      await Promise.race([ended, sleep(1500, undefined, { ref: false })]);
      if (!hasEnded) killGroup();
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
  kill(pid);
  await waitFor(async () => !(await isAlive()), 5000);
}
