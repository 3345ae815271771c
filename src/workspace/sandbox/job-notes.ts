import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TicketRoot } from '../environment/ticket-folder.js';

const MOST_NOTES = 8;
/** No job can have this id. */
const NEXT_RESULT = '_next';

/**
 * What a job's output cannot show, such as why a connection was refused. The notes are files of the host's, so every
 * reader of a result gets the same ones, also after a restart.
 */
export class JobNotes {
  constructor(private readonly folder: TicketRoot) {}

  /** With no job, the note goes with whichever result is read next. */
  add(job: string | undefined, note: string): void {
    const notes = this.#read(job ?? NEXT_RESULT);
    if (notes.length >= MOST_NOTES || notes.includes(note)) return;
    try {
      if (!existsSync(this.folder.path('notes'))) mkdirSync(this.folder.path('notes'));
      appendFileSync(this.#file(job ?? NEXT_RESULT), `${note}\n`);
    } catch {
      // The Ticket's folder is gone, or the disk is full and the command that could free it must still run.
    }
  }

  /** The job's notes, formatted to be appended to its output. */
  text(job: string): string {
    for (const note of this.#read(NEXT_RESULT)) this.add(job, note);
    rmSync(this.#file(NEXT_RESULT), { force: true });
    return this.#read(job)
      .map((note) => `\n[${note}]`)
      .join('');
  }

  #read(job: string): string[] {
    return existsSync(this.#file(job)) ? readFileSync(this.#file(job), 'utf8').split('\n').filter(Boolean) : [];
  }

  #file(job: string): string {
    return join(this.folder.path('notes'), job);
  }
}
