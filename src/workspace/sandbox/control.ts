/** How the host reaches a sandbox's supervisor, and ends it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { parseJson } from '../../domain/text/json.js';
import { removeTree } from '../folders.js';
import { killMarked } from './inside/processes.mjs';
import { Reply, type Request } from './protocol.js';
import { connectTo } from './sockets.js';

export const TIMEOUT_MS = 60_000;
const LONGEST_REPLY = 200_000_000;

export interface Control {
  /** Holds what lasts only as long as the sandbox: `control`, `tmp`, `shm`, and the file `started`. */
  folder: string;
  /** In the environment of the sandbox's processes. */
  mark: string;
}

type ExchangeOptions = { signal?: AbortSignal; timeoutMs?: number };
type Response = Reply | 'silent' | undefined;

const connect = ({ folder }: Control) => connectTo(join(folder, 'control', 'control.sock'));

export const wasStarted = ({ folder }: Control): boolean => existsSync(join(folder, 'started'));

export async function isLive(control: Control): Promise<boolean> {
  return Boolean((await connect(control))?.destroy());
}

/** Sends one request. Undefined if no supervisor runs or it exits without a reply, and `silent` on a timeout. */
export async function exchange(control: Control, request: Request, options: ExchangeOptions = {}): Promise<Response> {
  const { signal, timeoutMs = TIMEOUT_MS } = options;
  const socket = await connect(control);
  if (!socket) return undefined;
  let [silent, text] = [false, ''];
  const limit = timeoutMs + (request.op === 'wait' ? request.ms : 0);
  const timer = setTimeout(() => ((silent = true), socket.destroy()), limit);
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

/** Ends the sandbox, with its jobs counted as killed. */
export async function end(control: Control): Promise<void> {
  await exchange(control, { op: 'abandon' }, { timeoutMs: 500 });
  await kill(control);
}

/** Ends what is left of the sandbox, and removes its temporary files. */
export async function clear(control: Control): Promise<void> {
  await kill(control);
  await Promise.all(['tmp', 'shm'].map((part) => removeTree(join(control.folder, part))));
}

/** The sandbox's first process has the mark too, and killing it ends every process in the sandbox. */
async function kill(control: Control): Promise<void> {
  if (!wasStarted(control)) return;
  await killMarked(control.mark);
  for (const part of ['control', 'started']) await removeTree(join(control.folder, part));
}
