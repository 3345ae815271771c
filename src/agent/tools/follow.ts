import { z } from 'zod';
import { issueThread } from '../../domain/trigger/thread.js';
import { defineTool } from './tool.js';

export const follow = defineTool({
  name: 'follow',
  description: 'Get an issue’s or pull request’s later messages as context.',
  parameters: z.object({ number: z.number().positive().multipleOf(1) }),
  forSubagents: false,
  summarize: ({ number }) => `#${number}`,
  async run({ number }, { services, ticket }) {
    // Refused if there is no such Thread.
    await services.forge.read(ticket.repository, `issues/${number}`);
    await services.store.subscriptions.add(ticket.id, issueThread(ticket.repository, number), 'context');
    return { text: `Following #${number}. Its messages will not wake you.` };
  },
});
