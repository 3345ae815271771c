/** At most `length` characters of `text`, ending in `mark` if it was cut. Never splits a surrogate pair. */
export function cut(text: string, length: number, mark = '…'): string {
  if (text.length <= length) return text;
  return text.slice(0, Math.max(0, length - mark.length)).replace(/[\uD800-\uDBFF]$/, '') + mark;
}

/** `text` as one short line, for a title or an activity's summary. */
export function oneLine(text: string, length: number): string {
  return cut(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), length);
}

const WORDS = new Intl.Segmenter(undefined, { granularity: 'word' });
/** The segmenter copies its whole input for each word, so it gets short pieces, which end at a space where one is near. */
const PIECE = /[^]{1,500}(?=\s|$)|[^]{1,500}/gu;

/** Where each word begins, as a reader counts them: also in scripts that have no spaces, and a link as one. */
function findWordStarts(text: string): number[] {
  const plain = text.replace(/https?:\S+/g, (link) => 'x'.padEnd(link.length));
  return [...plain.matchAll(PIECE)].flatMap(({ 0: piece, index: start }) =>
    [...WORDS.segment(piece)].filter(({ isWordLike }) => isWordLike).map(({ index }) => start + index),
  );
}

export function countWords(text: string): number {
  return findWordStarts(text).length;
}

export function cutWords(text: string, words: number): string {
  const end = findWordStarts(text)[words];
  return end === undefined ? text : `${text.slice(0, end).trimEnd()}…`;
}
