import { readFileSync } from 'node:fs';
import { plainText } from '../domain/text/excerpt.js';

/** The text of `prompts/<name>.md`. */
export function readPrompt(name: string): string {
  return plainText(readFileSync(new URL(`../../prompts/${name}.md`, import.meta.url), 'utf8')).trim();
}
