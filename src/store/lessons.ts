import type { Selectable } from 'kysely';
import type { Lesson, NewLesson } from '../domain/lessons/lesson.js';
import type { Input } from '../domain/ticket/state.js';
import type { Trigger } from '../domain/trigger.js';
import { now, Queries } from './database.js';
import type { Tables } from './tables.js';

function toLesson(row: Selectable<Tables['lessons']>): Lesson {
  const { id, repository, text, author, url, state } = row;
  const standing = { enabled: state === 'enabled', pending: state === 'pending' };
  return { id, repository, text, author, url, ...standing, replaces: row.replaces_text, createdAt: row.created_at };
}

/** `add` and `change` make several statements, so call them in a transaction. */
export class LessonQueries extends Queries {
  /** Newest first, of one repository or of all. */
  async list(repository?: string): Promise<Lesson[]> {
    let query = this.db.selectFrom('lessons').selectAll().orderBy('id', 'desc');
    if (repository) query = query.where('repository', '=', repository.toLowerCase());
    return (await query.execute()).map(toLesson);
  }

  /** Gives the lesson: a new one or, as it stands, one that the repository has with this text. */
  async add({ pending, replaces, author, url, ...lesson }: NewLesson): Promise<Lesson> {
    const [repository, text] = [lesson.repository.toLowerCase(), this.secrets.mask(lesson.text).toWellFormed()];
    const known = await this.list(repository);
    const same = known.find((other) => other.text.toLowerCase() === text.toLowerCase());
    if (same) return same;
    const older = known.find(({ id }) => id === replaces);
    const row = await this.db
      .insertInto('lessons')
      .values({
        repository,
        text,
        author,
        url,
        state: pending ? 'pending' : 'enabled',
        replaces_id: older?.id,
        replaces_text: older?.text,
        created_at: now(),
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    await this.#supersede(row);
    return toLesson(row);
  }

  /** Says whether there is such a lesson. Enabling one approves it, and disabling one leaves it pending if it was. */
  async change(id: number, { text, enabled }: Partial<Pick<Lesson, 'text' | 'enabled'>>): Promise<boolean> {
    const row = await this.db.selectFrom('lessons').selectAll().where('id', '=', id).executeTakeFirst();
    if (!row) return false;
    const state = enabled ? 'enabled' : enabled === false && row.state === 'enabled' ? 'disabled' : row.state;
    const changes = { state, text: this.secrets.mask(text ?? row.text) };
    await this.db.updateTable('lessons').set(changes).where('id', '=', id).execute();
    await this.#supersede({ ...row, state });
    return true;
  }

  /** Says whether there was such a lesson. */
  async delete(id: number): Promise<boolean> {
    return !!(await this.db.deleteFrom('lessons').where('id', '=', id).returning('id').executeTakeFirst());
  }

  /** The people's messages to a Ticket that memory has yet to read, oldest first. */
  async undistilled(ticket: number): Promise<Trigger[]> {
    const rows = await this.db
      .selectFrom('deliveries')
      .innerJoin('triggers', 'triggers.id', 'trigger_id')
      .select(['input', 'body'])
      .where('ticket', '=', ticket)
      .where('distilled', '=', 0)
      .orderBy('seq')
      .execute();
    return rows.flatMap(({ input, body }) => ((JSON.parse(input) as Input).kind === 'person' ? JSON.parse(body) : []));
  }

  /** Says whether any of them had not been marked before. */
  async markDistilled(ticket: number, triggers: string[]): Promise<boolean> {
    const update = this.db.updateTable('deliveries').set({ distilled: 1 }).where('ticket', '=', ticket);
    const unmarked = update.where('trigger_id', 'in', ['', ...triggers]).where('distilled', '=', 0);
    return (await unmarked.returning('trigger_id').execute()).length > 0;
  }

  async #supersede({ state, replaces_id }: Selectable<Tables['lessons']>): Promise<void> {
    if (state === 'enabled' && replaces_id !== null) await this.delete(replaces_id);
  }
}
