import { table } from './print.js';

/** The end of a command's help: arguments to `superagent`, each with what they do. */
export function examples(uses: Record<string, string>): string {
  return `\nExamples:\n${table(Object.entries(uses).map(([args, does]) => [`  superagent ${args}`, `# ${does}`]))}`;
}
