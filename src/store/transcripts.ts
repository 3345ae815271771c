import type { Selectable } from 'kysely';
import type { StepRef } from '../domain/executor/step.js';
import type { Entry, StoredEntry } from '../domain/executor/transcript.js';
import { compileOnce } from './compile-once.js';
import { now, Queries, type Page } from './database.js';
import type { Tables } from './tables.js';

export type TranscriptRef = Pick<StepRef, 'ticket' | 'transcript'>;

function toEntry(row: Selectable<Tables['entries']>): StoredEntry {
  return { id: row.id, key: row.key, at: row.created_at, entry: JSON.parse(row.body) };
}

export class TranscriptQueries extends Queries {
  readonly #get = compileOnce(this.db, (ticket: number, transcript: string, key: string) =>
    this.#entries({ ticket, transcript }).where('key', '=', key),
  );
  readonly #after = compileOnce(this.db, (ticket: number, transcript: string, id: number, limit: number) =>
    this.#entries({ ticket, transcript }).where('id', '>', id).orderBy('id').limit(limit),
  );

  /** Adds an entry unless `key` has one, and says whether it did. */
  append({ ticket, transcript }: TranscriptRef, key: string, entry: Entry): Promise<boolean> {
    return this.insertIfNew('entries', { ticket, transcript, key, body: this.secrets.json(entry), created_at: now() });
  }

  async get(ref: TranscriptRef, key: string): Promise<StoredEntry | undefined> {
    const [row] = await this.#get(ref.ticket, ref.transcript, key);
    return row && toEntry(row);
  }

  /** Oldest first. */
  async after(ref: TranscriptRef, id: number, limit = 1_000_000): Promise<StoredEntry[]> {
    return (await this.#after(ref.ticket, ref.transcript, id, limit)).map(toEntry);
  }

  async list(ref: TranscriptRef, { before, limit }: Page): Promise<StoredEntry[]> {
    let query = this.#entries(ref).orderBy('id', 'desc').limit(limit);
    if (before !== undefined) query = query.where('id', '<', before);
    return (await query.execute()).map(toEntry);
  }

  async remove(id: number): Promise<void> {
    await this.db.deleteFrom('entries').where('id', '=', id).execute();
  }

  #entries({ ticket, transcript }: TranscriptRef) {
    return this.db.selectFrom('entries').selectAll().where('ticket', '=', ticket).where('transcript', '=', transcript);
  }
}
