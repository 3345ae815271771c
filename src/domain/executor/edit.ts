import { isUtf8 } from 'node:buffer';
import { PermanentError } from '../errors.js';

/** Latin-1 maps every byte to a character and back, so a file that is not UTF-8 keeps its bytes. */
export function decodeFile(file: Buffer): { text: string; encoding: BufferEncoding } {
  if (file.includes(0)) throw new PermanentError('This is a binary or UTF-16 file. Work on it with bash.');
  const encoding = isUtf8(file) ? 'utf8' : 'latin1';
  return { text: file.toString(encoding), encoding };
}

export const toUnixLineEnds = (text: string): string => text.replaceAll('\r\n', '\n');

/** Maps an index in `toUnixLineEnds(text)` back to `text`. */
function findOriginalIndex(text: string, index: number): number {
  let at = 0;
  for (let count = 0; count < index; count++) at += text.startsWith('\r\n', at) ? 2 : 1;
  return at;
}

const lineAt = (text: string, index: number) => text.slice(0, index).split('\n').length;

function explainMiss(text: string, sought: string): string {
  const squeeze = (part: string) => part.replace(/[^\S\n]+/g, '');
  const [squeezed, bare] = [squeeze(text), squeeze(sought).trim()];
  const found = bare ? squeezed.indexOf(bare) : -1;
  return found < 0
    ? 'The file may have changed: read it, and copy the text exactly.'
    : `Line ${lineAt(squeezed, found)} has that text with other spaces or tabs: copy it exactly.`;
}

/** What was lost when `file` took the place of `earlier`. `read` shows none of these forms, so the model may not know. */
export function describeReplaced(earlier: Buffer, file: Buffer): string {
  if (earlier.includes(0)) return 'It replaced a binary or UTF-16 file.';
  const [before, after] = [earlier.toString(), file.toString()];
  const forms = [
    before.includes('\r\n') && !after.includes('\r\n') && 'CRLF line ends',
    before.startsWith('\uFEFF') && !after.startsWith('\uFEFF') && 'a byte order mark',
    !isUtf8(earlier) && 'another encoding than UTF-8',
  ].filter(Boolean);
  const lines = lineAt(before, before.length - 1);
  const lost = forms.length ? ` Unlike yours, that had ${forms.join(' and ')}.` : '';
  return `It replaced a file of ${lines} line${lines === 1 ? '' : 's'}.${lost}`;
}

/** `file` with its one `old` replaced. Line ends match either way, and new ones are those of the line that is edited. */
export function applyEdit(file: Buffer, old: string, replacement: string): Buffer {
  const { text, encoding } = decodeFile(file);
  const [plain, sought] = [toUnixLineEnds(text), toUnixLineEnds(old)];
  const found = old.isWellFormed() ? plain.indexOf(sought) : -1;
  if (found < 0)
    throw new PermanentError(`\`old\` matches nothing, so nothing was changed. ${explainMiss(plain, sought)}`);
  const second = plain.indexOf(sought, found + 1);
  if (second >= 0) {
    const places = `first at line ${lineAt(plain, found)} and next at line ${lineAt(plain, second)}`;
    throw new PermanentError(
      `\`old\` matches more than once, ${places}, so nothing was changed. Add the lines around the one you mean.`,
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
