import { z } from 'zod';
import type { Tool } from '../../../ports/tool.js';

const Parameters = z.object({ path: z.string().trim().max(2000) });

export function createReadTool(read: (repository: string, path: string) => Promise<string>): Tool<typeof Parameters> {
  return {
    name: 'github_read',
    description: 'GET a path of this repository’s GitHub API, such as issues/12/comments.',
    parameters: Parameters,
    forSubagents: true,
    summarize: ({ path }) => path,
    run: async ({ path }, { ticket }) => ({ text: await read(ticket.repository, path) }),
  };
}
