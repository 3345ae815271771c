import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { chmod, mkdir, open, realpath, rename, rm, writeFile as write } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** @param {string} directory @param {string} path */
function locate(directory, path) {
  return resolve(directory, path.replace(/^~(?=\/|$)/, homedir));
}

/** Opens without blocking, so that a pipe or a device cannot hang a file tool. @param {string} path @param {number} flags */
async function openRegular(path, flags) {
  const file = await open(path, flags | constants.O_NONBLOCK);
  const stats = await file.stat();
  if (stats.isFile()) return { file, size: stats.size, mode: stats.mode };
  await file.close();
  throw Object.assign(new Error(path), { code: stats.isDirectory() ? 'EISDIR' : 'ENXIO' });
}

/** @param {string} directory @param {string} path @param {number} maxBytes @returns {Promise<string>} Base64. */
export async function readFile(directory, path, maxBytes) {
  const { file, size } = await openRegular(locate(directory, path), constants.O_RDONLY);
  try {
    if (size > maxBytes)
      throw new Error(`it has ${size} bytes, and the limit is ${maxBytes}. Use a command for a part`);
    return await file.readFile('base64');
  } finally {
    await file.close();
  }
}

/**
 * The new content takes the file's place only once it is whole, so a full disk or a kill leaves the old.
 * @param {string} directory @param {string} path @param {string} content Base64. @returns {Promise<void>}
 */
export async function writeFile(directory, path, content) {
  const named = locate(directory, path);
  await mkdir(dirname(named), { recursive: true });
  const { file, mode } = await openRegular(named, constants.O_WRONLY | constants.O_CREAT);
  await file.close();
  const target = await realpath(named);
  const draft = join(dirname(target), `.${randomUUID()}.new`);
  try {
    await write(draft, content, 'base64');
    await chmod(draft, mode);
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}
