import { Queries } from './database.js';

interface Post {
  thread: string;
  messageId: string;
  ticket: number | null;
  reviewThread: string | null;
}

/** The messages that the agent has posted. */
export class PostQueries extends Queries {
  async add({ thread, messageId, ticket, reviewThread }: Post): Promise<void> {
    await this.insertIfNew('posts', { thread, ticket, message_id: messageId, review_thread: reviewThread });
  }

  async has(thread: string, messageId: string): Promise<boolean> {
    return !!(await this.#on(thread).where('message_id', '=', messageId).executeTakeFirst());
  }

  /** The Tickets that have posted in a review thread. */
  async ticketsIn(thread: string, reviewThread: string): Promise<(number | null)[]> {
    return (await this.#on(thread).where('review_thread', '=', reviewThread).execute()).map(({ ticket }) => ticket);
  }

  #on(thread: string) {
    return this.db.selectFrom('posts').select('ticket').where('thread', '=', thread);
  }
}
