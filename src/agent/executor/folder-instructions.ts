import { findFolderInstructions, selectInstructionsFor } from '../../domain/executor/folder-instructions.js';
import { listShownInstructions } from '../../domain/executor/shown.js';
import type { CallRef } from '../../domain/executor/step.js';
import { entryKey, type Shown } from '../../domain/executor/transcript.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Workspace } from '../../ports/workspace.js';
import { forgeFor, type Services } from '../services.js';
import { readGuidanceFile } from './guidance.js';
import { loadWindow } from './window.js';

/** For all folders together, so that the result which they come with keeps most of its room. */
const MAX_CHARACTERS = 24_000;
const CHARACTERS_PER_CONTEXT_TOKEN = 0.25;

interface Context {
  services: Pick<Services, 'forges' | 'store' | 'workspaces'>;
  ticket: TicketRecord;
  call: CallRef;
}

/** The `AGENTS.md` files of the folders above `path` that the model does not have, to go before a file tool's result. */
export async function loadFolderInstructions(
  { services, ticket: { repository }, call }: Context,
  workspace: Workspace,
  path: string,
): Promise<{ text: string; shown?: Shown }> {
  const { store, workspaces } = services;
  const file = workspace.repositoryPath(path);
  if (!file?.includes('/')) return { text: '' };
  const loadRemote = () => forgeFor(services, repository).remote(repository);
  const briefing = (await store.transcripts.get(call, entryKey.briefing))?.entry;
  // A briefing of release 0.1.0 has no list.
  const all =
    (briefing?.role === 'user' && briefing.folderInstructions) ||
    findFolderInstructions(await workspaces.listFiles(await loadRemote()));
  const above = selectInstructionsFor(file, all);
  const given = above.length ? listShownInstructions((await loadWindow(store.transcripts, call)).entries) : [];
  const due = above.filter((each) => !given.includes(each));
  if (!due.length) return { text: '' };

  const [remote, { contextTokens }] = await Promise.all([loadRemote(), store.settings.get('executor')]);
  const length = Math.floor(Math.min(MAX_CHARACTERS, contextTokens * CHARACTERS_PER_CONTEXT_TOKEN) / due.length);
  const sections = await Promise.all(
    due.map(async (each) => {
      const { text } = await readGuidanceFile(workspaces, remote, each, length);
      return `[${each}, from the default branch. Follow it for the files in its folder.]\n${text}\n[End of ${each}]\n\n`;
    }),
  );
  return { text: sections.join(''), shown: { folderInstructions: due } };
}
