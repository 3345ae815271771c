/** At most `length` characters of `text`, ending in `mark` if it was cut. Never splits a surrogate pair. */
export function cut(text: string, length: number, mark = '…'): string {
  if (text.length <= length) return text;
  return text.slice(0, Math.max(0, length - mark.length)).replace(/[\uD800-\uDBFF]$/, '') + mark;
}

/** `text` as one short line, for a title or an activity's summary. */
export function oneLine(text: string, length: number): string {
  return cut(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), length);
}

/** Counts words as a reader does, also in scripts that have no spaces. */
export function countWords(text: string): number {
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(text.replace(/https?:\S+/g, 'link'));
  return [...segments].filter(({ isWordLike }) => isWordLike).length;
}
