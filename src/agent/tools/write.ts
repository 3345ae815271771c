import { z } from 'zod';
import { loadWorkspace } from '../services.js';
import { FilePath } from './read.js';
import { defineTool } from './tool.js';

export const write = defineTool({
  name: 'write',
  description: 'Create or replace a file.',
  parameters: z.object({ path: FilePath, content: z.string() }),
  forSubagents: true,
  summarize: ({ path }) => path,
  async run({ path, content }, { services, ticket }) {
    await (await loadWorkspace(services, ticket)).writeFile(path, Buffer.from(content));
    return { text: `Wrote ${path}.` };
  },
});
