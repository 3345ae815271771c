import { readFileSync } from 'node:fs';
import { normalizeText } from '../domain/text/excerpt.js';

/** The text of `prompts/<name>.md`. */
export function readPrompt(name: string): string {
  return normalizeText(readFileSync(new URL(`../../prompts/${name}.md`, import.meta.url), 'utf8')).trim();
}
