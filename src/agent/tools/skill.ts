import { posix } from 'node:path';
import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { parseSkill } from '../../domain/executor/skill-file.js';
import { entryKey } from '../../domain/executor/transcript.js';
import { forgeFor } from '../services.js';
import { defineTool } from './tool.js';

export const skill = defineTool({
  name: 'skill',
  description: 'Load a listed skill.',
  parameters: z.object({ name: z.string().trim() }),
  forSubagents: true,
  summarize: ({ name }) => name,
  async run({ name }, { services: { store, forges, workspaces }, ticket, call }) {
    const { skills } = (await store.instructions.latest()).config;
    const teamSkill = skills.find((each) => each.name === name);
    if (teamSkill) return { text: teamSkill.body };

    const briefing = (await store.transcripts.get(call, entryKey.briefing))?.entry;
    const listed = (briefing?.role === 'user' && briefing.skills) || [];
    const path = listed.find((each) => each.name === name)?.path;
    const file =
      path &&
      (await workspaces.readFile(await forgeFor({ forges }, ticket.repository).remote(ticket.repository), path));
    if (path && file) return { text: `[Its files are in ${posix.dirname(path)}/.]\n${parseSkill(path, file).body}` };
    const names = [...skills, ...listed].map((each) => each.name).filter((other) => other !== name);
    throw new PermanentError(`There is no skill ${name}. There are: ${names.join(', ') || 'none'}.`);
  },
});
