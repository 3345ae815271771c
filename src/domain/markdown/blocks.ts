/** The blocks of GFM, from markdown-it, with their places in the text and a limit on the work. */
import MarkdownIt, { type StateBlock, type Token } from 'markdown-it';
import type { Span } from './span.js';

/** A step is a line looked at, a token made, or a move over `STEP_CHARACTERS`. A log of 64 KB takes about 10,000. */
const MAX_STEPS = 60_000;
const STEP_CHARACTERS = 32;
const MAX_DEPTH = 40;
const FOOTNOTE = /\[\^([^\s[\]]+)\]:[ \t]*/y;
const CELL = /(?:\\\||[^|])*\|?/g;

/** The text of a paragraph, heading or cell. Quote and list markers are replaced by spaces, so offsets stay valid. */
export interface Prose {
  text: string;
  start: number;
}

class TooMuchWork extends Error {}

export const parser = new MarkdownIt({ html: true, maxNesting: Infinity });
// Addresses are only read here, never rendered.
parser.normalizeLink = (address) => address;
parser.validateLink = () => true;

const KINDS: Partial<Record<string, Span['kind']>> = {
  blockquote_open: 'quote',
  code_block: 'codeBlock',
  fence: 'codeBlock',
  html_block: 'html',
  reference_definition: 'definition',
  footnote_open: 'footnote',
  unparsed: 'unparsed',
};

/** markdown-it's tokens know their lines alone, so their offsets are noted as they are made. */
class BlockReader extends parser.block.State {
  readonly blocks: { kind: Span['kind']; start: number; token: Token }[] = [];
  readonly dropped: Span[] = [];
  readonly prose: Prose[] = [];
  /** Where the latest block outside all others began. */
  outermost = 0;
  #steps = 0;
  #blockLine = 0;
  #blockStart = 0;
  #latestLine = 0;
  #columns = 0;

  startOf(line: number): number {
    return (this.bMarks[line] ?? 0) + (this.tShift[line] ?? 0);
  }

  endOf(line: number): number {
    return this.eMarks[line] ?? this.src.length;
  }

  visit(line: number, beginsBlock: boolean): void {
    this.#spend(1 + Math.abs(this.endOf(line) - this.endOf(this.#latestLine)) / STEP_CHARACTERS);
    this.#latestLine = line;
    if (beginsBlock) [this.#blockLine, this.#blockStart] = [line, this.startOf(line)];
    if (beginsBlock && this.level === 0) this.outermost = this.startOf(line);
  }

  override push(type: string, tag: string, nesting: -1 | 0 | 1): Token {
    this.#spend(1);
    const token = super.push(type, tag, nesting);
    const kind = KINDS[type];
    if (kind) this.blocks.push({ kind, start: this.#blockStart, token });
    if (type === 'paragraph_open' || type === 'heading_open') this.#noteParagraph();
    if (type === 'fence') this.#noteFence();
    if (type === 'tr_open') this.#noteRow();
    return token;
  }

  #spend(steps: number): void {
    if ((this.#steps += steps) > MAX_STEPS) throw new TooMuchWork();
  }

  #noteParagraph(): void {
    const start = this.#blockStart;
    let text = '';
    for (let line = this.#blockLine; line < this.line; line++) {
      text = text.padEnd(this.startOf(line) - start) + this.src.slice(this.startOf(line), this.endOf(line) + 1);
    }
    this.prose.push({ text, start });
  }

  #noteFence(): void {
    const [start, end] = [this.#blockStart, this.endOf(this.#blockLine)];
    const [shown = ''] = /^[`~]+[ \t]*\S*/.exec(this.src.slice(start, end)) ?? [];
    this.dropped.push({ kind: 'dropped', start: start + shown.length, end });
  }

  #noteRow(): void {
    let [start, end] = [this.startOf(this.#latestLine), this.endOf(this.#latestLine)];
    if (this.src[start] === '|') start++;
    const cells = this.src.slice(start, end).trimEnd().match(CELL)?.filter(Boolean) ?? [];
    if (this.#latestLine === this.#blockLine) this.#columns = cells.length;
    for (const text of cells.slice(0, this.#columns)) {
      this.prose.push({ text, start });
      start += text.length;
    }
    if (cells.length > this.#columns) this.dropped.push({ kind: 'dropped', start, end });
  }
}

/** A markdown-it rule that comes before all others, so that it can count the parser's work and limit its depth. */
function countWork(state: StateBlock, line: number, endLine: number, isLookingAhead: boolean): boolean {
  (state as BlockReader).visit(line, !isLookingAhead);
  if (isLookingAhead || state.level < MAX_DEPTH) return false;
  state.line = endLine;
  state.push('unparsed', '', 0).map = [line, endLine];
  return true;
}

/** `[^1]: …` holds blocks, as a list item does. */
function footnote(state: StateBlock, line: number, endLine: number, isLookingAhead: boolean): boolean {
  const { blkIndent, tShift, sCount } = state;
  const [shift = 0, indent = 0] = [tShift[line], sCount[line]];
  FOOTNOTE.lastIndex = (state as BlockReader).startOf(line);
  const [opening, label] = FOOTNOTE.exec(state.src) ?? [];
  if (!opening || indent - blkIndent > 3) return false;
  if (isLookingAhead) return true;
  const token = state.push('footnote_open', '', 1);
  [tShift[line], sCount[line], state.blkIndent] = [shift + opening.length, blkIndent + 4, blkIndent + 4];
  parser.block.tokenize(state, line, endLine);
  [tShift[line], sCount[line], state.blkIndent] = [shift, indent, blkIndent];
  state.push('footnote_close', '', -1);
  [token.map, token.meta] = [[line, state.line], { label: parser.utils.normalizeReference(`^${label}`) }];
  return true;
}

const { ruler } = parser.block;
const interrupts = ['paragraph', 'reference', 'blockquote'];
// markdown-it tries a table first. GFM takes a line for a table's head only if it begins no other block.
ruler.before('lheading', 'late_table', ruler.getRules('')[0]!, { alt: ['paragraph', 'reference'] });
ruler.disable('table');
ruler.before('reference', 'footnote', footnote, { alt: interrupts });
ruler.before('table', 'count_work', countWork, { alt: [...interrupts, 'list'] });

/** Gives up at the first outermost block that ends after `longest` characters, or after too much work. */
export function parseBlocks(markdown: string, longest: number): { spans: Span[]; prose: Prose[] } {
  const reader = new BlockReader(markdown.slice(0, longest), parser, {}, []);
  let isWhole = markdown.length <= longest;
  try {
    parser.block.tokenize(reader, 0, reader.lineMax);
  } catch (error) {
    if (!(error instanceof TooMuchWork)) throw error;
    isWhole = false;
  }
  const blocks = reader.blocks.map(({ kind, start, token: { map, meta } }): Span => {
    return { kind, start, end: reader.endOf((map?.[1] ?? 0) - 1), label: meta?.label as string | undefined };
  });
  const isParsed = ({ start }: { start: number }) => isWhole || start < reader.outermost;
  const rest: Span[] = isWhole ? [] : [{ kind: 'unparsed', start: reader.outermost, end: markdown.length }];
  return {
    spans: [...[...blocks, ...reader.dropped].filter(isParsed), ...rest],
    prose: reader.prose.filter(isParsed),
  };
}
