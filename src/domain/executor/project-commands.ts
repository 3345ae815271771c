/** The commands that a repository's files declare. Nothing here is guessed, and nothing is run. */
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { parseJson } from '../text/json.js';
import { isSafeToParse } from './skill-file.js';

const Manifest = z.object({ scripts: z.record(z.string(), z.unknown()) });

/** The `check` of a `.superagent.yml`. */
export function parseCheck(file: string): string | undefined {
  const document = isSafeToParse(file) ? parseDocument(file, { schema: 'failsafe', prettyErrors: false }) : undefined;
  const check = document?.errors.length === 0 && document.get('check');
  return (typeof check === 'string' && check.trim()) || undefined;
}

/** The names of a `package.json`'s scripts. */
export function parseScripts(file: string): string[] {
  return Object.keys(parseJson(Manifest, file)?.scripts ?? {});
}

export function parseMakeTargets(file: string): string[] {
  return [...new Set(file.match(/^[A-Za-z][\w-]{0,60}(?= ?:(?!:?=))/gm))];
}
