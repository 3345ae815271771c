import { z } from 'zod';
import { forgeFor } from '../services.js';
import { defineTool } from './tool.js';

export const follow = defineTool({
  name: 'follow',
  description: 'Get an issue’s or pull request’s later messages as context.',
  parameters: z.object({ number: z.number().positive().multipleOf(1) }),
  summarize: ({ number }) => `#${number}`,
  async run({ number }, { services, ticket }) {
    const forge = forgeFor(services, ticket.repository);
    await forge.requireIssue(ticket.repository, number);
    await services.store.subscriptions.add(ticket.id, forge.threadName(ticket.repository, number), 'context');
    return { text: `Following #${number}. Its messages will not wake you.` };
  },
});
