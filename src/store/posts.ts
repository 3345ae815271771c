import { Queries } from './database.js';

/** Where the agent has spoken. */
export class PostQueries extends Queries {
  async add(post: {
    thread: string;
    messageId: string;
    ticket: number | null;
    reviewThread: string | null;
  }): Promise<void> {
    const row = {
      thread: post.thread,
      message_id: post.messageId,
      ticket: post.ticket,
      review_thread: post.reviewThread,
    };
    await this.db
      .insertInto('posts')
      .values(row)
      .onConflict((c) => c.doNothing())
      .execute();
  }

  async has(thread: string, messageId: string): Promise<boolean> {
    const query = this.db
      .selectFrom('posts')
      .select('thread')
      .where('thread', '=', thread)
      .where('message_id', '=', messageId);
    return !!(await query.executeTakeFirst());
  }

  /** The Tickets that have spoken in a review thread. */
  async speakers(thread: string, reviewThread: string): Promise<(number | null)[]> {
    const query = this.db
      .selectFrom('posts')
      .select('ticket')
      .where('thread', '=', thread)
      .where('review_thread', '=', reviewThread);
    return (await query.execute()).map(({ ticket }) => ticket);
  }
}
