import { parseDocument } from 'yaml';
import { plainText } from '../text/excerpt.js';
import type { Skill } from './instructions.js';
import { oneLine } from '../text/shorten.js';

const MAX_SKILLS = 100;
const NOT_THE_TEAMS = /(^|\/)(node_modules|vendor|third_party|fixtures|testdata)\//;

/** The skills among a repository's files, the shallowest first. */
export function skillPaths(files: string[]): string[] {
  return files
    .filter((path) => /(^|\/)SKILL\.md$/i.test(path) && !NOT_THE_TEAMS.test(path))
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, MAX_SKILLS);
}

/** The YAML parser recurses for each level, and a thousand of them can crash Node. Each level needs one of these marks. */
function isModest(yaml: string): boolean {
  return yaml.length <= 4096 && (yaml.match(/[[{]|[-?:](?=\s)/g)?.length ?? 0) <= 200;
}

function field(header: string, name: string): string {
  const document = isModest(header) ? parseDocument(header, { schema: 'failsafe', prettyErrors: false }) : undefined;
  // People write `description: Use when: …`, which is not YAML.
  const value = document?.errors.length === 0 ? document.get(name) : new RegExp(`^${name}:(.*)`, 'm').exec(header)?.[1];
  return typeof value === 'string' ? value.trim() : '';
}

/** A file in the Agent Skills format. Without a name it has its folder's, and without a description its first line. */
export function parseSkill(path: string, file: string): Skill {
  const text = plainText(file).trim();
  const [matter = '', header = ''] = /^---[ \t]*\n(.*?)^---[ \t]*$/ms.exec(text.startsWith('---') ? text : '') ?? [];
  const body = text.slice(matter.length).trim();
  return {
    name: oneLine(field(header, 'name') || (path.split('/').at(-2) ?? 'repository'), 64),
    description: oneLine(field(header, 'description') || (/[^#\s].{0,2000}/.exec(body)?.[0] ?? ''), 1024),
    body,
  };
}
