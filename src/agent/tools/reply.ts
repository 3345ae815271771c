import { z } from 'zod';
import { RetryableError } from '../../domain/errors.js';
import { describePostThread } from '../../domain/ticket/outbox.js';
import { threadLabel } from '../../domain/trigger/thread.js';
import type { ToolResult } from '../../ports/tool.js';
import { loadTicketMessage, post, refuseIfTooLong } from '../post.js';
import { defineTool } from './tool.js';

export const reply = defineTool({
  name: 'reply',
  description: 'Answer a message now, where it was written. `to` is its id; by default, the latest person’s.',
  parameters: z.object({ text: z.string().trim().min(1), to: z.string().nullish() }),
  speaksToPeople: true,
  summarize: ({ text }) => text,
  async run({ text, to: id }, { services, ticket, call, callKey, signal }) {
    const to = await loadTicketMessage(services, ticket, id || undefined);
    refuseIfTooLong(services, to, text);
    const key = `reply:${callKey}`;
    const owed = (why: string): ToolResult => ({
      text: `Not posted yet: ${why} It is kept, and goes out by itself when it can, so do not send it again.`,
      effect: { kind: 'replyOwed', key, to: { id: to.id, thread: to.thread }, call },
    });
    if (ticket.state.outbox.some((earlier) => describePostThread(earlier, ticket) === threadLabel(to.thread)))
      return owed('an earlier message there has yet to go out.');
    try {
      await post(services, { key, ticket: ticket.id, to, text }, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof RetryableError) return owed(error.message);
      throw error;
    }
    return { text: `Posted on ${threadLabel(to.thread)}.` };
  },
});
