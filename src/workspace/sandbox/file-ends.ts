import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { OUTPUT_END_BYTES, type OutputEnds } from '../../domain/executor/output.js';

/** A file, or its two ends. The Executor can replace a job's files, so a link or a pipe counts as no file. */
export function readEnds(path: string): OutputEnds | undefined {
  let file: number;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return undefined;
  }
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return undefined;
    const read = (position: number, length: number): Buffer => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(file, bytes, 0, length, position));
    };
    if (stats.size <= 2 * OUTPUT_END_BYTES) return { start: read(0, stats.size) };
    return { start: read(0, OUTPUT_END_BYTES), end: read(stats.size - OUTPUT_END_BYTES, OUTPUT_END_BYTES) };
  } finally {
    closeSync(file);
  }
}
