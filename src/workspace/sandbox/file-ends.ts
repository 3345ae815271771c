import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { OUTPUT_END_BYTES, withoutOpenCharacter, type OutputEnds } from '../../domain/executor/output.js';
import { GAP, KEPT_START } from './inside/job-log.mjs';

/** The Executor can replace a job's files, so a link or a pipe counts as no file. */
function withRegularFile<Result>(path: string, use: (file: number) => Result): Result | undefined {
  let file: number;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return undefined;
  }
  try {
    return fstatSync(file).isFile() ? use(file) : undefined;
  } finally {
    closeSync(file);
  }
}

function read(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

/**
 * A job's output after its first `from` bytes, or the two ends of that, and the number of bytes up to where it ends.
 * Both numbers count what the job wrote, which is more than the file holds once its middle has been dropped.
 */
export function readEnds(path: string, from = 0, isGrowing = false): (OutputEnds & { bytes: number }) | undefined {
  return withRegularFile(path, (file) => {
    // Read before the size. If the log is shortened in between, some output is then given twice, and none is skipped.
    const [gap = '', dropped = 0] = GAP.exec(read(file, KEPT_START, 200).toString('latin1')) ?? [];
    const shift = Number(dropped) - gap.length;
    const { size } = fstatSync(file);
    const first = from <= KEPT_START ? from : from < KEPT_START + Number(dropped) ? KEPT_START : from - shift;
    if (first >= size) return { start: new Uint8Array(), bytes: from };
    const isWhole = size - first <= 2 * OUTPUT_END_BYTES;
    const position = isWhole ? first : size - OUTPUT_END_BYTES;
    const written = read(file, position, size - position);
    const last = isGrowing ? withoutOpenCharacter(written) : written;
    const bytes = Math.max(from, position + last.length + shift);
    if (isWhole) return { start: last, bytes };
    return { start: read(file, first, OUTPUT_END_BYTES), end: last, isShortened: gap !== '', bytes };
  });
}
