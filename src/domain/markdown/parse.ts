import { parseBlocks, parser } from './blocks.js';
import { findTags } from './html.js';
import { parseInline } from './inline.js';
import type { Span } from './span.js';

/** Twice the 65,536 characters that a comment commonly holds. Some Forges have no limit. */
const MAX_CHARACTERS = 131_072;

/** A comment that a block of HTML leaves open hides the blocks after it too. */
function extendOpenComments(markdown: string, blocks: Span[]): void {
  let hiddenUntil = 0;
  for (const block of blocks) {
    if (block.kind !== 'html' || block.start < hiddenUntil) continue;
    const html = markdown.slice(block.start, block.end);
    const last = html.includes('<!--') ? html.slice(findTags(html).at(-1)?.start) : '';
    if (!last.startsWith('<!--') || /--!?>/.test(last)) continue;
    const close = markdown.indexOf('-->', block.end);
    hiddenUntil = block.end = close < 0 ? markdown.length : close + '-->'.length;
  }
}

/** The structure of a text as GFM reads it. Anyone can write one, so the work is linear in its length, and capped. */
export function parseMarkdown(markdown: string): Span[] {
  // The replacements keep the length, so offsets stay valid.
  const text = markdown.replaceAll('\r\n', ' \n').replaceAll('\r', '\n');
  const { spans, prose } = parseBlocks(text, MAX_CHARACTERS);
  extendOpenComments(text, spans);
  const defined = new Set(spans.map(({ label }) => label));
  const mayHideDefinitions = spans.some(({ kind }) => kind === 'unparsed');
  return spans.concat(prose.flatMap((each) => parseInline(each, (label) => mayHideDefinitions || defined.has(label))));
}

/** Without backslash escapes and entities. */
export function unescapeMarkdown(markdown: string): string {
  return parser.utils.unescapeAll(markdown);
}
