import { posix } from 'node:path';

/** The `AGENTS.md` of each folder below the root, the shallowest first. Where case differs, that spelling wins. */
export function findFolderInstructions(files: string[]): string[] {
  const byFolder = new Map<string, string>();
  for (const path of files.filter((file) => /\/agents\.md$/i.test(file))) {
    const folder = posix.dirname(path);
    if (!byFolder.has(folder) || path.endsWith('/AGENTS.md')) byFolder.set(folder, path);
  }
  return [...byFolder.values()].sort((a, b) => a.split('/').length - b.split('/').length);
}

/** Those of `instructions` that are in a folder above `file`. */
export function selectInstructionsFor(file: string, instructions: string[]): string[] {
  return instructions.filter((path) => file.startsWith(`${posix.dirname(path)}/`));
}
