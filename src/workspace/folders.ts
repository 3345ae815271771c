import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** Removes a folder, even if a tool such as Go has left read-only folders in it. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(async () => {
    await execa('chmod', ['-R', 'u+rwX', path], { reject: false });
    await remove();
  });
}

/** Calls `use` with a new empty folder under `parent`, and removes that folder afterwards. */
export async function withTempFolder<T>(use: (folder: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, 'superagent-'));
  return use(folder).finally(() => removeTree(folder));
}
