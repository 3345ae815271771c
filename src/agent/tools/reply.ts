import { z } from 'zod';
import { callName } from '../../domain/step.js';
import { messageTo, post, refuseIfTooLong } from '../post.js';
import { defineTool } from './tool.js';

export const reply = defineTool({
  name: 'reply',
  description: 'Answer a message where it was written. `to` is its id; by default, the latest person’s.',
  parameters: z.object({ text: z.string().trim().min(1), to: z.string().nullish() }),
  forSubagents: false,
  summarize: ({ text }) => text,
  async run({ text, to: id }, { parts, ticket, call, signal }) {
    const to = await messageTo(parts, ticket, id || undefined);
    refuseIfTooLong(parts, to, text);
    await post(parts, { key: `reply:${ticket.id}:${callName(call)}`, ticket: ticket.id, to, text }, signal);
    // An answer to someone else, such as a review bot, leaves the person still waiting for theirs.
    const answersPerson = to.sender.id === (await messageTo(parts, ticket)).sender.id;
    return { text: 'Posted.', effect: answersPerson ? { kind: 'replied' } : undefined };
  },
});
