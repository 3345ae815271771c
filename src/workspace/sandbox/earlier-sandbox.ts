import { readdir } from 'node:fs/promises';
import type { TicketRoot } from '../environment/ticket-folder.js';
import { clear, end, exchange, isLive, wasStarted, type Control } from './control.js';
import type { Request } from './protocol.js';

/**
 * A sandbox that release 0.1.0 started, and that outlived the upgrade. It has no system call filter, so it is given no
 * new command, and ends with the last job that it was running.
 */
export class EarlierSandbox {
  readonly #control: Control;

  constructor(private readonly folder: TicketRoot) {
    this.#control = { folder: folder.root, mark: `SUPERAGENT_OWNER=${folder.owner}` };
  }

  async isLive(): Promise<boolean> {
    return wasStarted(this.#control) && isLive(this.#control);
  }

  /** Says whether the job still runs in this sandbox. */
  async send(request: Extract<Request, { op: 'wait' | 'kill' }>, signal?: AbortSignal): Promise<boolean> {
    if (!wasStarted(this.#control)) return false;
    const reply = await exchange(this.#control, request, { signal });
    return reply !== 'silent' && reply?.value === true;
  }

  /** Says whether this call ended it. */
  async endIfIdle(): Promise<boolean> {
    if (!wasStarted(this.#control)) return false;
    const files = new Set(await readdir(this.folder.path('jobs')));
    for (const file of files) {
      const id = /^(.*)\.sh$/.exec(file)?.[1];
      if (id && !files.has(`${id}.exit`) && (await this.send({ op: 'wait', id, ms: 0 }))) return false;
    }
    await clear(this.#control);
    return true;
  }

  end(): Promise<void> {
    return end(this.#control);
  }
}
