import { z } from 'zod';
import { defineTool } from './tool.js';
import { forgeFor } from '../services.js';

export const githubRead = defineTool({
  name: 'github_read',
  description: 'GET a path of this repository’s GitHub API, such as issues/12/comments.',
  parameters: z.object({ path: z.string().trim().max(2000) }),
  forSubagents: true,
  summarize: ({ path }) => path,
  run: async ({ path }, { services, ticket }) => ({
    text: await forgeFor(services, ticket.repository).read(ticket.repository, path),
  }),
});
