import { PermanentError } from '../../domain/errors.js';
import { parseSkill, findSkillPaths } from '../../domain/executor/skill-file.js';
import type { RepositorySkill } from '../../domain/executor/transcript.js';
import { clip, normalizeText } from '../../domain/text/excerpt.js';
import type { Conventions } from '../../ports/plugin.js';
import type { Remote } from '../../ports/remote.js';
import type { BranchFiles } from '../../workspace/git/branch-files.js';

const TEMPLATE_CHARACTERS = 6000;

interface RepositoryGuidance {
  instructions?: string;
  template?: string;
  skills: RepositorySkill[];
  /** A sentence for each file that cannot be read. The Executor gets it in that file's place. */
  problems: string[];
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

  async function read(path: string): Promise<{ text: string } | { leftOut: string }> {
    let problem = `${path} is a link that leads to no file of the repository.`;
    try {
      const text = await branch.readFile(remote, path);
      if (text !== undefined) return { text };
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      problem = error.message;
    }
    problems.push(problem);
    return { leftOut: `[Left out. ${problem} Say so in your Report.]` };
  }

  async function readFirst(patterns: RegExp[], maxLength: number): Promise<string | undefined> {
    const path = patterns.map((pattern) => files.find((file) => pattern.test(file))).find(Boolean);
    if (!path) return undefined;
    const file = await read(path);
    if ('leftOut' in file) return file.leftOut;
    const text = normalizeText(file.text).trim();
    return text.length > maxLength ? `${clip(text, maxLength)}\n[Read ${path} for the part that is left out.]` : text;
  }

  const instructions = await readFirst([/^AGENTS\.md$/, /^agents\.md$/i], length);
  const templates = [...templateFolders, '', 'docs/'].map(
    (folder) => new RegExp(`^${folder.replaceAll('.', '\\.')}pull_request_template(\\.md|\\.txt)?$`, 'i'),
  );
  const template = await readFirst(templates, TEMPLATE_CHARACTERS);
  const skills = new Map<string, RepositorySkill>();
  for (const path of findSkillPaths(files)) {
    const file = await read(path);
    const { name, description } = parseSkill(path, 'text' in file ? file.text : file.leftOut);
    if (description && !skills.has(name)) skills.set(name, { name, description, path });
  }
  return { instructions, template, skills: [...skills.values()], problems };
}
