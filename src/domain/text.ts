/** At most `length` characters of `text`, ending in `mark` if it was cut. Never splits a surrogate pair. */
export function cut(text: string, length: number, mark = '…'): string {
  if (text.length <= length) return text;
  return text.slice(0, Math.max(0, length - mark.length)).replace(/[\uD800-\uDBFF]$/, '') + mark;
}

/** `text` as one short line, for a title or an activity's summary. */
export function oneLine(text: string, length: number): string {
  return cut(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), length);
}

/** Where each word begins, as a reader counts them: also in scripts that have no spaces, and a link as one. */
function wordStarts(text: string): number[] {
  const plain = text.replace(/https?:\S+/g, (link) => 'x'.repeat(link.length));
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(plain);
  return [...segments].filter(({ isWordLike }) => isWordLike).map(({ index }) => index);
}

export function countWords(text: string): number {
  return wordStarts(text).length;
}

export function cutWords(text: string, words: number): string {
  const end = wordStarts(text)[words];
  return end === undefined ? text : `${text.slice(0, end).trimEnd()}…`;
}
