import { cut } from './shorten.js';

/** At most `length` characters of `text`: its start and its end, with `note` in the gap. Never splits a surrogate pair. */
export function clip(text: string, length: number, note?: string): string {
  if (text.length <= length) return text;
  const gap = `\n[… left out${note ? `. ${note}` : ''} …]\n`;
  const half = Math.floor((length - gap.length) / 2);
  if (half < 1) return cut(text, length, '');
  return cut(text, half, '') + gap + text.slice(-half).replace(/^[\uDC00-\uDFFF]/, '');
}

/** The greatest length at which `texts`, each clipped to it, fit `budget` together. Short ones stay whole. */
export function findClipLength(texts: string[], budget: number): number {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = Math.max(0, budget);
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

/** The last of `items` whose sizes fit `budget` together. */
export function takeLatestWithin<Item>(items: Item[], budget: number, sizeOf: (item: Item) => number): Item[] {
  let left = budget;
  return items.slice(items.findLastIndex((item) => (left -= sizeOf(item)) < 0) + 1);
}

/** Quotes someone else's text. Every line is marked, so none can pass for a part of the prompt. */
export function quote(text: string): string {
  return `> ${text.trimEnd().replace(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/g, '\n> ')}`;
}

/** A text file as any editor saved it: no byte order mark, and plain line ends. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}
