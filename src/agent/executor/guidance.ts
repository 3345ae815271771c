import { PermanentError } from '../../domain/errors.js';
import { findFolderInstructions } from '../../domain/executor/folder-instructions.js';
import { parseSkill, findSkillPaths } from '../../domain/executor/skill-file.js';
import type { RepositorySkill } from '../../domain/executor/transcript.js';
import { clip, normalizeText } from '../../domain/text/excerpt.js';
import type { Conventions } from '../../ports/plugin.js';
import type { Remote } from '../../ports/remote.js';
import type { BranchFiles } from '../../workspace/git/branch-files.js';

const TEMPLATE_CHARACTERS = 6000;

interface RepositoryGuidance {
  /** All of the default branch's paths. */
  files: string[];
  instructions?: string;
  /** The paths of the `AGENTS.md` files below the root. */
  folderInstructions: string[];
  template?: string;
  skills: RepositorySkill[];
  /** A sentence for each file that cannot be read. The Executor gets it in that file's place. */
  problems: string[];
}

/** A file of the default branch in about `length` characters. If it cannot be read, `text` says why. */
export async function readGuidanceFile(
  branch: BranchFiles,
  remote: Remote,
  path: string,
  length = Infinity,
): Promise<{ text: string; problem?: string }> {
  let problem = `${path} is gone, or is a link that leads to no file of the repository.`;
  try {
    const file = await branch.readFile(remote, path);
    if (file !== undefined) {
      const text = normalizeText(file).trim();
      return {
        text: text.length > length ? `${clip(text, length)}\n[Read ${path} for the part that is left out.]` : text,
      };
    }
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    problem = error.message;
  }
  return { text: `[Left out. ${problem} Say so in your Report.]`, problem };
}

/** What the default branch tells an agent. No pull request can change it. */
export async function readGuidance(
  branch: BranchFiles,
  remote: Remote,
  length: number,
  { templateFolders }: Conventions,
): Promise<RepositoryGuidance> {
  const files = await branch.listFiles(remote);
  const problems: string[] = [];

  async function read(path: string, maxLength?: number): Promise<string> {
    const { text, problem } = await readGuidanceFile(branch, remote, path, maxLength);
    if (problem) problems.push(problem);
    return text;
  }

  async function readFirst(patterns: RegExp[], maxLength: number): Promise<string | undefined> {
    const path = patterns.map((pattern) => files.find((file) => pattern.test(file))).find(Boolean);
    return path && read(path, maxLength);
  }

  const instructions = await readFirst([/^AGENTS\.md$/, /^agents\.md$/i], length);
  const templates = [...templateFolders, '', 'docs/'].map(
    (folder) => new RegExp(`^${folder.replaceAll('.', '\\.')}pull_request_template(\\.md|\\.txt)?$`, 'i'),
  );
  const template = await readFirst(templates, TEMPLATE_CHARACTERS);
  const skills = new Map<string, RepositorySkill>();
  for (const path of findSkillPaths(files)) {
    const { name, description } = parseSkill(path, await read(path));
    if (description && !skills.has(name)) skills.set(name, { name, description, path });
  }
  const folderInstructions = findFolderInstructions(files);
  return { files, instructions, folderInstructions, template, skills: [...skills.values()], problems };
}
