import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { hostEntry } from '../../domain/network/address.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { TicketFolder } from '../environment/ticket-folder.js';
import { JobNotes } from '../sandbox/job-notes.js';
import { JOB_ID } from '../sandbox/protocol.js';
import type { DeniedError } from './route.js';

const MOST_HOSTS = 20;

/**
 * Reports what a sandbox's proxy denied: to the Executor in the job's result, and to the operator in the panel. Call
 * the result as each request arrives, with the job that its client named, since the job may end before the denial.
 */
export function createDenialReporter(folder: TicketFolder): (job: string) => (denied: DeniedError) => void {
  const { host, spec } = folder;
  const notes = new JobNotes(folder);
  const offered = new Set<string>();

  function offerToOperator(entry: string): void {
    if (host.secrets.mask(entry) !== entry || offered.has(entry) || offered.size >= MOST_HOSTS) return;
    offered.add(entry);
    host.onRefusedHost?.(spec.ticket, entry).catch((error: unknown) => {
      offered.delete(entry);
      host.log.warn({ ticket: spec.ticket }, `A refused host could not be stored: ${messageOf(error)}`);
    });
  }

  return (job) => {
    const has = (kind: string): boolean => JOB_ID.test(job) && existsSync(join(folder.path('jobs'), `${job}.${kind}`));
    const [isKnown, wasOver] = [has('sh'), has('exit')];
    return ({ message, target, allowable }) => {
      const note = oneLine(message, 500) + (allowable ? ' An operator can allow it on this Ticket’s page.' : '');
      if (!isKnown) notes.add(undefined, `Of this command or another one: ${note}`);
      else if (wasOver) notes.add(undefined, `Of a process that job ${job} left behind: ${note}`);
      else notes.add(job, note);
      const entry = hostEntry(target);
      if (allowable && entry) offerToOperator(entry);
    };
  };
}
