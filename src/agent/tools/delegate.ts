import { z } from 'zod';
import { defineTool } from './tool.js';

export const delegate = defineTool({
  name: 'delegate',
  description: 'Have a subagent do a task in this directory, and get its summary. It knows only what `task` says.',
  parameters: z.object({ task: z.string().trim().min(1) }),
  summarize: ({ task }) => task,
  run: async ({ task }) => ({ text: task, effect: { kind: 'delegated' } }),
});
