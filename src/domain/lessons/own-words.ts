import type { Nodes } from 'mdast';
import { parseMarkdown } from '../markdown.js';
import { wordsOf, type Word } from './words.js';

/** Stands where something was taken out. */
export const QUOTED = '[quoted]';

/** This many words in a row are a copy and no coincidence. So is all of a shorter message, down to the second figure. */
const COPY = { run: 5, whole: 3 };
const QUOTING_TAG = /<(\/?)(?:blockquote|q|pre|samp|details)(?=[\s>])[^>]*>?/gi;

type Span = [start: number, end: number];

function without(text: string, spans: Span[]): string {
  let kept = '';
  let from = -1;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (start > from) kept += text.slice(Math.max(0, from), start) + QUOTED;
    from = Math.max(from, end);
  }
  return kept + text.slice(Math.max(0, from));
}

function nodesOf(node: Nodes): Nodes[] {
  return 'children' in node && node.type !== 'blockquote' ? node.children.flatMap(nodesOf) : [node];
}

/** `text` without its quotes and code blocks, in Markdown or HTML. A code block is how a tool's output is pasted. */
export function withoutQuotes(text: string): string {
  const root = parseMarkdown(text);
  if (!root) return QUOTED;
  const spans: Span[] = [];
  const opened: number[] = [];
  for (const { type, position } of nodesOf(root)) {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? text.length];
    if (type === 'blockquote' || type === 'code') spans.push([start, end]);
    if (type !== 'html') continue;
    for (const { 0: tag, 1: closes, index } of text.slice(start, end).matchAll(QUOTING_TAG)) {
      if (closes) spans.push([opened.pop() ?? start + index, start + index + tag.length]);
      else opened.push(start + index);
    }
  }
  return without(text, [...spans, ...opened.map((start): Span => [start, text.length])]);
}

const lengthOf = (words: Word[]) => words.reduce((sum, { half }) => sum + (half ? 0.5 : 1), 0);
const keyOf = (words: Word[]) => words.map(({ form }) => form).join(' ');

/** The words from `index` on, up to the length of a copy. */
function runAt(words: Word[], index: number): Word[] {
  const run = words.slice(index, index + 2 * COPY.run);
  while (lengthOf(run.slice(0, -1)) >= COPY.run) run.pop();
  return run;
}

function runsOf(text: string): string[] {
  const words = wordsOf(text);
  if (lengthOf(words) < COPY.run) return lengthOf(words) < COPY.whole ? [] : [keyOf(words)];
  return words.map((_, index) => runAt(words, index)).flatMap((run) => (lengthOf(run) < COPY.run ? [] : keyOf(run)));
}

/** What is left of a message without what it quotes, and without what it repeats of `others` with no mark of a quote. */
export function ownWords(message: string, others: string[]): string {
  const text = withoutQuotes(message);
  const known = new Set(others.flatMap(runsOf));
  const words = wordsOf(text);
  const copies = words.flatMap(({ start }, index) => {
    const run = runAt(words, index);
    const last = run.findLast((_, at) => known.has(keyOf(run.slice(0, at + 1))));
    return last ? [[start, last.end] satisfies Span] : [];
  });
  return without(text, copies).trim();
}

export function saysAnything(words: string): boolean {
  return wordsOf(words.replaceAll(QUOTED, '').replace(/@[\w-]+/g, '')).length > 0;
}
