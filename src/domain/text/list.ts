import { oneLine } from './shorten.js';

const LONGEST_ITEM = 200;

/** The first of `items` that fit about `length` characters, each on one line, and a count of the rest. */
export function listWithin(items: string[], length: number, separator = ', '): string {
  const listed: string[] = [];
  let left = length;
  for (const item of items) {
    const text = oneLine(item, LONGEST_ITEM);
    if ((left -= text.length + separator.length) < 0) break;
    listed.push(text);
  }
  const rest = items.length - listed.length;
  return [...listed, ...(rest ? [`and ${rest} more`] : [])].join(separator);
}
