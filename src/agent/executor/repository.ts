import { clip, plainText } from '../../domain/excerpt.js';
import type { Remote } from '../../domain/remote.js';
import { parseSkill, skillPaths } from '../../domain/skill-file.js';
import type { RepositorySkill } from '../../domain/transcript.js';
import type { Parts } from '../parts.js';

const TEMPLATE_CHARACTERS = 6000;

/** Where GitHub looks for a pull request template, in its order. */
const TEMPLATES = ['\\.github/', '', 'docs/'].map(
  (folder) => new RegExp(`^${folder}pull_request_template(\\.md|\\.txt)?$`, 'i'),
);

export interface RepositoryGuidance {
  instructions?: string;
  template?: string;
  skills: RepositorySkill[];
}

/** What the default branch tells an agent. It is read from the mirror, so no pull request can change it. */
export async function guidanceOf({ workspaces }: Parts, remote: Remote, length: number): Promise<RepositoryGuidance> {
  const files = await workspaces.listFiles(remote);
  const read = async (places: RegExp[], most: number) => {
    const path = places.map((place) => files.find((file) => place.test(file))).find(Boolean);
    const text = plainText((path && (await workspaces.readFile(remote, path))) || '').trim();
    return text.length > most ? `${clip(text, most)}\n[Read ${path} for the part that is left out.]` : text;
  };
  const skills = new Map<string, RepositorySkill>();
  for (const path of skillPaths(files)) {
    const { name, description } = parseSkill(path, (await workspaces.readFile(remote, path)) ?? '');
    if (description && !skills.has(name)) skills.set(name, { name, description, path });
  }
  const [instructions, template] = await Promise.all([
    read([/^AGENTS\.md$/, /^agents\.md$/i], length),
    read(TEMPLATES, TEMPLATE_CHARACTERS),
  ]);
  return { instructions, template, skills: [...skills.values()] };
}
