import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Made by `npm run build`: bundling at start would take a second and 80 MB more. */
export const BUNDLE = fileURLToPath(new URL('../../dist/workflow-bundle.js', import.meta.url));

/**
 * The task queue is named for the workflow code, rules included. So a history is only ever replayed by the code that
 * wrote it, and a worker of another build gets none of this one's work.
 */
export function workflowTaskQueue(): string {
  // The source map names the folder that it was built in.
  const code = readFileSync(BUNDLE, 'utf8').replace(/^\/\/# sourceMappingURL=.*/m, '');
  return `superagent-${createHash('sha256').update(code).digest('hex').slice(0, 12)}`;
}
