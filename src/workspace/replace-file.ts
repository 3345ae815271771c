import { rename, writeFile } from 'node:fs/promises';

/** Writes a file that others may be reading, who see the old content or the new and never a part. */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const draft = `${path}.${crypto.randomUUID()}`;
  await writeFile(draft, content);
  await rename(draft, path);
}
