import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hostEntry } from '../../domain/network/address.js';
import { messageOf } from '../../domain/errors.js';
import { oneLine } from '../../domain/text/shorten.js';
import { JobNotes } from '../sandbox/job-notes.js';
import { JOB_ID } from '../sandbox/protocol.js';
import type { DeniedError } from './route.js';
import type { TicketFolder } from '../environment/ticket-folder.js';

const MOST_HOSTS = 20;

/** Tells of what a sandbox's proxy refused: the Executor with the job's result, and the operator in the panel. */
export class DenialReporter {
  readonly #notes: JobNotes;
  readonly #hosts = new Set<string>();

  constructor(private readonly folder: TicketFolder) {
    this.#notes = new JobNotes(folder);
  }

  /** For one request, whose client named `job` as it came. */
  reporter(job: string): (denied: DeniedError) => void {
    const has = (kind: string): boolean =>
      JOB_ID.test(job) && existsSync(join(this.folder.path('jobs'), `${job}.${kind}`));
    const [isKnown, wasOver] = [has('sh'), has('exit')];
    return ({ message, target, allowable }) => {
      const note = oneLine(message, 500) + (allowable ? ' An operator can allow it on this Ticket’s page.' : '');
      if (!isKnown) this.#notes.add(undefined, `Of this command or another one: ${note}`);
      else if (wasOver) this.#notes.add(undefined, `Of a process that job ${job} left behind: ${note}`);
      else this.#notes.add(job, note);
      const entry = hostEntry(target);
      if (allowable && entry) this.#offer(entry);
    };
  }

  #offer(entry: string): void {
    const { host, spec } = this.folder;
    if (host.secrets.mask(entry) !== entry || this.#hosts.has(entry) || this.#hosts.size >= MOST_HOSTS) return;
    this.#hosts.add(entry);
    host.onRefusedHost?.(spec.ticket, entry).catch((error: unknown) => {
      this.#hosts.delete(entry);
      host.log.warn({ ticket: spec.ticket }, `A refused host could not be stored: ${messageOf(error)}`);
    });
  }
}
