import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { Outage, Refusal } from '../domain/failure.js';
import { parseJson } from '../domain/json.js';
import type { Serial } from '../domain/serial.js';
import type { Confinement } from './confinement.js';
import { killMarked } from './inside/processes.mjs';
import { findOnPath } from './programs.js';
import { Reply, type Request, type Start } from './protocol.js';
import { connectTo } from './sockets.js';
import { removeTree, type TicketRoot } from './ticket-folder.js';

const PATIENCE_MS = 60_000;
const LONGEST_REPLY = 200_000_000;

/** The host's side of a Ticket's supervisor. It keeps no state, so a new worker finds the same sandbox. */
export class Supervisor {
  constructor(
    private readonly confinement: Confinement,
    private readonly lifecycle: Serial,
    private readonly inUse: Map<string, Supervisor>,
  ) {}

  /** Asks the supervisor, starting a sandbox if none is live. */
  async ask(request: Request): Promise<Reply> {
    const live = await this.askIfLive(request);
    if (live) return live;
    await this.lifecycle.run(this.confinement.folder.owner, () => this.#start());
    const reply = await this.askIfLive(request);
    if (!reply) throw new Outage('The Ticket’s sandbox ended before it answered.');
    return reply;
  }

  /** Nothing if no sandbox is live, or if it ends without an answer. Every request is safe to repeat. */
  async askIfLive(request: Request, signal?: AbortSignal): Promise<Reply | undefined> {
    const patience = PATIENCE_MS + (request.op === 'wait' ? request.ms : 0);
    this.inUse.set(this.confinement.folder.owner, this);
    const reply = await exchange(this.confinement.folder, request, patience, signal);
    if (reply !== 'silent') return reply;
    await this.end();
    return undefined;
  }

  /** Ends the sandbox and all that is in it. */
  end(): Promise<void> {
    return endSandbox(this.confinement.folder, this.lifecycle, this.inUse);
  }

  /** Ends the sandbox if nothing runs in it. */
  async retire(): Promise<void> {
    await exchange(this.confinement.folder, { op: 'retire' }, 2000);
  }

  async #start(): Promise<void> {
    const { confinement } = this;
    const { folder, directory } = confinement;
    const live = await connectTo(socketOf(folder));
    if (live) return void live.destroy();
    await clear(folder);
    await Promise.all([removeTree(folder.path('tmp')), removeTree(folder.path('shm'))]);
    await mkdir(folder.path('tmp'));
    const { PATH, HOME } = confinement.environment();
    const { maxProcesses, maxMemoryMb, minFreeDiskMb } = folder.spec.settings;
    const start: Start = {
      owner: folder.owner,
      shell: (await findOnPath('bash', { PATH })) ? 'bash' : 'sh',
      directory,
      jobs: confinement.inside('jobs'),
      control: confinement.inside('control'),
      bounds: confinement.sandboxed ? { maxProcesses, maxMemoryMb, minFreeDiskMb } : undefined,
    };
    const program = [process.execPath, join(confinement.inside('supervisor'), 'main.mjs'), JSON.stringify(start)];
    const line = await confinement.commandLine(program, folder.path('tmp'));
    await writeFile(folder.path('started'), '');
    await launch(line, { PATH, HOME, SUPERAGENT_OWNER: folder.owner });
  }
}

/** Ends a Ticket's sandbox and all that is in it, also one that an earlier worker started. */
export function endSandbox(folder: TicketRoot, lifecycle: Serial, inUse: Map<string, Supervisor>): Promise<void> {
  return lifecycle.run(folder.owner, async () => {
    await exchange(folder, { op: 'abandon' }, 500);
    await clear(folder);
    inUse.delete(folder.owner);
  });
}

async function exchange(
  folder: TicketRoot,
  request: Request,
  patienceMs: number,
  signal?: AbortSignal,
): Promise<Reply | 'silent' | undefined> {
  const socket = await connectTo(socketOf(folder));
  if (!socket) return undefined;
  let [silent, text] = [false, ''];
  const timer = setTimeout(() => ((silent = true), socket.destroy()), patienceMs);
  try {
    if (signal) addAbortSignal(signal, socket);
    for await (const chunk of socket.setEncoding('utf8').end(JSON.stringify(request))) {
      if ((text += chunk).length > LONGEST_REPLY) break;
    }
  } catch {
    signal?.throwIfAborted();
  } finally {
    clearTimeout(timer);
  }
  return silent ? 'silent' : parseJson(Reply, text);
}

function socketOf(folder: TicketRoot): string {
  return join(folder.path('control'), 'control.sock');
}

/** The sandbox's first process bears the mark too, and its death takes every process in the sandbox along. */
async function clear(folder: TicketRoot): Promise<void> {
  if (!existsSync(folder.path('started'))) return;
  await killMarked(`SUPERAGENT_OWNER=${folder.owner}`);
  await removeTree(folder.path('control'));
  await rm(folder.path('started'), { force: true });
}

/** Starts the supervisor in a session of its own, where no signal to the worker's group reaches it. */
async function launch([file, args]: [string, string[]], env: NodeJS.ProcessEnv): Promise<void> {
  const child = spawn(file, args, { env, cwd: '/', detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let complaint = '';
  let timer: NodeJS.Timeout | undefined;
  child.stderr.on('data', (chunk) => (complaint = (complaint + chunk).slice(-2000)));
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Outage('The Ticket’s sandbox did not start in time.')), PATIENCE_MS);
      child.stdout.once('data', resolve);
      child.once('error', (cause) => reject(new Outage(`The Ticket’s sandbox could not start: ${cause.message}`)));
      child.once('close', () => {
        const Failure = complaint ? Refusal : Outage;
        reject(new Failure(`The Ticket’s sandbox could not start. ${complaint.trim()}`));
      });
    });
  } finally {
    clearTimeout(timer);
    child.stdout.destroy();
    child.stderr.destroy();
    child.unref();
  }
}
