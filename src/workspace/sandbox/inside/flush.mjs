import { closeSync, fsyncSync, openSync } from 'node:fs';

/** Puts a folder's names on disk: flushing a new file does not save its name. @param {string} path @returns {void} */
export function flushFolder(path) {
  const folder = openSync(path, 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
