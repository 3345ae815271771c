import { z } from 'zod';
import { issueThread } from '../../domain/thread.js';
import { defineTool } from './tool.js';

export const follow = defineTool({
  name: 'follow',
  description: 'Get an issue’s or pull request’s later messages as context.',
  parameters: z.object({ number: z.number().positive().multipleOf(1) }),
  forSubagents: false,
  summarize: ({ number }) => `#${number}`,
  async run({ number }, { parts, ticket }) {
    // Refused if there is no such Thread.
    await parts.forge.read(ticket.repository, `issues/${number}`);
    await parts.store.subscriptions.add(ticket.id, issueThread(ticket.repository, number), 'context');
    return { text: `Following #${number}. Its messages will not wake you.` };
  },
});
