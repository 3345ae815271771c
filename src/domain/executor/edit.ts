import { isUtf8 } from 'node:buffer';
import { PermanentError } from '../errors.js';

/** Latin-1 maps every byte to a character and back, so a file that is not UTF-8 keeps its bytes. */
export function decodeFile(file: Buffer): { text: string; encoding: BufferEncoding } {
  if (file.includes(0)) throw new PermanentError('This is a binary or UTF-16 file. Work on it with bash.');
  const encoding = isUtf8(file) ? 'utf8' : 'latin1';
  return { text: file.toString(encoding), encoding };
}

const toUnixLineEnds = (text: string) => text.replaceAll('\r\n', '\n');

/** Maps an index in `toUnixLineEnds(text)` back to `text`. */
function findOriginalIndex(text: string, index: number): number {
  let at = 0;
  for (let count = 0; count < index; count++) at += text.startsWith('\r\n', at) ? 2 : 1;
  return at;
}

/** `file` with its one `old` replaced. Line ends match either way, and new ones are those of the line that is edited. */
export function applyEdit(file: Buffer, old: string, replacement: string): Buffer {
  const { text, encoding } = decodeFile(file);
  const [plain, sought] = [toUnixLineEnds(text), toUnixLineEnds(old)];
  const found = old.isWellFormed() ? plain.indexOf(sought) : -1;
  if (found < 0)
    throw new PermanentError('`old` matches nothing, so nothing was changed. Read the file and copy it exactly.');
  if (plain.includes(sought, found + 1)) {
    throw new PermanentError(
      '`old` matches more than once, so nothing was changed. Add the lines around the one you mean.',
    );
  }
  if (encoding === 'latin1' && /[\u0100-\uFFFF]/.test(replacement)) {
    throw new PermanentError('The file is not UTF-8, and Latin-1 lacks a character of `new`, so nothing was changed.');
  }
  const [start, end] = [findOriginalIndex(text, found), findOriginalIndex(text, found + sought.length)];
  const lineEnd = text.includes('\n', start) ? text.indexOf('\n', start) : text.lastIndexOf('\n');
  const lines = toUnixLineEnds(replacement).replaceAll('\n', text[lineEnd - 1] === '\r' ? '\r\n' : '\n');
  return Buffer.from(text.slice(0, start) + lines + text.slice(end), encoding);
}
