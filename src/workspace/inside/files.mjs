import { constants } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';

/** @param {string} directory @param {string} path */
function locate(directory, path) {
  return resolve(directory, path.replace(/^~(?=\/|$)/, homedir));
}

/** Opens without blocking, so that a pipe or a device cannot hang a file tool. @param {string} path @param {number} flags */
async function openRegular(path, flags) {
  const file = await open(path, flags | constants.O_NONBLOCK);
  const stats = await file.stat();
  if (stats.isFile()) return { file, size: stats.size };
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

/** @param {string} directory @param {string} path @param {string} content Base64. @returns {Promise<void>} */
export async function writeFile(directory, path, content) {
  const target = locate(directory, path);
  await mkdir(dirname(target), { recursive: true });
  const { file } = await openRegular(target, constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC);
  try {
    await file.writeFile(content, 'base64');
  } finally {
    await file.close();
  }
}
