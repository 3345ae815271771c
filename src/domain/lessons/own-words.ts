import { findTags } from '../markdown/html.js';
import { parseMarkdown } from '../markdown/parse.js';
import { inSlice } from '../text/time-slices.js';
import { splitWords, type Word } from './words.js';

/** Takes the place of each quote that is removed. */
export const QUOTED = '[quoted]';

/** `run` words in a row from another message count as a copy. So does a whole message of at least `whole` words. */
const COPY = { run: 5, whole: 3 };
const QUOTING_TAG = /^\/?(?:blockquote|q|pre|samp|details)$/i;

type Span = [start: number, end: number];

function replaceSpans(text: string, spans: Span[]): string {
  let kept = '';
  let from = -1;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (start > from) kept += text.slice(Math.max(0, from), start) + QUOTED;
    from = Math.max(from, end);
  }
  return kept + text.slice(Math.max(0, from));
}

/** `text` without its quotes and code blocks, in Markdown or HTML. A code block is how a tool's output is pasted. */
export function removeQuotes(text: string): string {
  const spans: Span[] = [];
  const opened: number[] = [];
  let quotedUntil = 0;
  for (const { kind, start, end } of parseMarkdown(text).sort((a, b) => a.start - b.start)) {
    if (start < quotedUntil) continue;
    if (kind === 'quote' || kind === 'codeBlock' || kind === 'unparsed') spans.push([start, (quotedUntil = end)]);
    if (kind !== 'html') continue;
    for (const tag of findTags(text.slice(start, end)).filter(({ name }) => QUOTING_TAG.test(name))) {
      if (tag.name.startsWith('/')) spans.push([opened.pop() ?? start + tag.start, start + tag.end]);
      else opened.push(start + tag.start);
    }
  }
  return replaceSpans(text, [...spans, ...opened.map((start): Span => [start, text.length])]);
}

interface Run {
  key: string;
  length: number;
  span: Span;
}

/** The runs of words that begin at `index` and may be a copy, the longest last. */
function listRunsAt(words: Word[], index: number): Run[] {
  const runs: Run[] = [];
  const run = words.slice(index, index + 2 * COPY.run);
  let [key, length] = ['', 0];
  for (const { form, half, end } of run) {
    key += ` ${form}`;
    length += half ? 0.5 : 1;
    if (length >= COPY.whole) runs.push({ key, length, span: [run[0]!.start, end] });
    if (length >= COPY.run) break;
  }
  return runs;
}

/** The keys of the runs that would show a message to have copied from `text`. */
function listCopyKeys(text: string): string[] {
  const words = splitWords(text);
  return words.flatMap((_, index) => {
    const run = listRunsAt(words, index).at(-1);
    return run && (index === 0 || run.length >= COPY.run) ? run.key : [];
  });
}

/** A message without its quotes, and without the passages that it copies from `others` unmarked. */
export async function extractOwnWords(message: string, others: string[]): Promise<string> {
  const text = await inSlice(() => removeQuotes(message));
  const runs = await inSlice(() => splitWords(text).flatMap((_, index, words) => listRunsAt(words, index)));
  const keys = await inSlice(() => new Set(runs.map(({ key }) => key)));
  const copied = new Set<string>();
  // Strangers decide how much `others` holds, so only what the message shares with it is kept.
  for (const other of others) {
    for (const key of await inSlice(() => listCopyKeys(other))) if (keys.has(key)) copied.add(key);
  }
  const copies = runs.filter(({ key }) => copied.has(key)).map(({ span }) => span);
  return replaceSpans(text, copies).trim();
}

export function hasWords(words: string): boolean {
  return splitWords(words.replaceAll(QUOTED, '').replace(/@[\w-]+/g, '')).length > 0;
}
