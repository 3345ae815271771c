/**
 * Code, HTML and links inside a paragraph, by CommonMark's rules. Libraries either give no places for these, or take
 * time by the square of a text's length. This reads each character a few times at most. Emphasis hides nothing, and is
 * not looked for.
 */
import { parser, type Prose } from './blocks.js';
import type { Span } from './span.js';

const MARK = /\\[!-/:-@[-`{-~]|`+|!?\[|[\]<&]|(?<![a-z])https?:\/\/|(?<![^\s(*_~])www\./gi;
const BARE_ADDRESS = /(?![\w.-]{0,253}_)[a-z\d][^\s<]*/iy;
const AUTOLINK = /<(?:[a-z][a-z\d+.-]{1,31}:[^\s<>]*|[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d][a-z\d.-]*)>/iy;
const ATTRIBUTE = /\s+[a-z_:][\w.:-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?/;
const TAG = new RegExp(String.raw`<[a-z][a-z\d-]*(?:${ATTRIBUTE.source})*\s*/?>|</[a-z][a-z\d-]*\s*>`, 'iy');
const COMMENTS: [opening: RegExp, closing: string][] = [
  [/<!(?=--)/y, '-->'],
  [/<\?/y, '?>'],
  [/<!\[CDATA\[/y, ']]>'],
  [/<![a-z]/iy, '>'],
];
const ENTITY = /&#(?:x[\da-f]{1,6}|\d{1,7});/iy;
const LABEL = /\[(?:\\[^]|[^[\]\\]){0,999}\]/y;
const SPACE = /[ \t\n]*/y;

class Scanner {
  readonly spans: Span[] = [];
  readonly #brackets: { start: number; isImage: boolean }[] = [];
  /** A link cannot hold another, so brackets that opened before this can only make images. */
  #latestLink = -1;
  /** Closing marks that the rest of the text lacks. Searching again at each opening mark would take quadratic time. */
  readonly #missing = new Set<string>();
  #lastBackticks: Map<number, number> | undefined;

  constructor(
    private readonly text: string,
    private readonly offset: number,
    private readonly isDefined: (label: string) => boolean,
  ) {}

  /** Reads what begins with `mark`, and gives where that ends, if it is anything but plain text. */
  read(mark: string, start: number): number | undefined {
    const after = start + mark.length;
    if (mark.startsWith('\\')) return undefined;
    if (mark.startsWith('`')) return this.#add('code', start, this.#codeEnd(after, mark.length));
    if (mark === '&') return this.#add('entity', start, this.#endOf(ENTITY, start));
    if (mark === '<')
      return (
        this.#add('autolink', start, this.#endOf(AUTOLINK, start)) ?? this.#add('html', start, this.#htmlEnd(start))
      );
    if (mark === ']') return this.#closeBracket(after);
    if (mark.endsWith('[')) return void this.#brackets.push({ start, isImage: mark === '![' });
    return this.#brackets.length ? undefined : this.#add('autolink', start, this.#endOf(BARE_ADDRESS, after));
  }

  #add(kind: Span['kind'], start: number, end: number | undefined, more?: Partial<Span>): number | undefined {
    if (end !== undefined) this.spans.push({ kind, start: this.offset + start, end: this.offset + end, ...more });
    return end;
  }

  #endOf(sticky: RegExp, start: number): number | undefined {
    sticky.lastIndex = start;
    return sticky.test(this.text) ? sticky.lastIndex : undefined;
  }

  #codeEnd(from: number, length: number): number | undefined {
    const runs = /`+/g;
    this.#lastBackticks ??= new Map(Array.from(this.text.matchAll(runs), (run) => [run[0].length, run.index]));
    if ((this.#lastBackticks.get(length) ?? -1) < from) return undefined;
    runs.lastIndex = from;
    while (runs.exec(this.text)?.[0].length !== length);
    return runs.lastIndex;
  }

  #htmlEnd(start: number): number | undefined {
    for (const [opening, closing] of COMMENTS) {
      const inside = this.#endOf(opening, start);
      if (inside === undefined || this.#missing.has(closing)) continue;
      const found = this.text.indexOf(closing, inside);
      if (found >= 0) return found + closing.length;
      this.#missing.add(closing);
    }
    return this.#endOf(TAG, start);
  }

  #closeBracket(after: number): number | undefined {
    const bracket = this.#brackets.pop();
    if (!bracket || (!bracket.isImage && bracket.start < this.#latestLink)) return undefined;
    const { start, isImage } = bracket;
    const open = isImage ? start + 1 : start;
    const own = this.#endOf(LABEL, open) === after ? this.#label(open, after) : '';
    const target = this.#inlineTarget(after) ?? this.#reference(own, after);
    if (!target) return own.startsWith('^') ? this.#add('footnoteReference', open, after, { label: own }) : undefined;
    const { end, ...tie } = target;
    if (!isImage) this.#latestLink = start;
    if ('address' in tie) this.#add('target', after, end, tie);
    return this.#add(isImage ? 'image' : 'link', start, end, tie);
  }

  #label(start: number, end: number): string {
    return parser.utils.normalizeReference(this.text.slice(start + 1, end - 1));
  }

  #inlineTarget(open: number): { address: string; end: number } | undefined {
    const { text } = this;
    if (text[open] !== '(') return undefined;
    const pastSpace = (from: number) => this.#endOf(SPACE, from) ?? from;
    const start = pastSpace(open + 1);
    const address = parser.helpers.parseLinkDestination(text, start, text.length);
    const addressEnd = address.ok ? address.pos : start;
    let close = pastSpace(addressEnd);
    const title = close > addressEnd && parser.helpers.parseLinkTitle(text, close, text.length);
    if (title && title.ok) close = pastSpace(title.pos);
    return text[close] === ')' ? { address: text.slice(start, addressEnd), end: close + 1 } : undefined;
  }

  #reference(own: string, after: number): { label: string; end: number } | undefined {
    const end = this.#endOf(LABEL, after) ?? after;
    const label = end - after > '[]'.length ? this.#label(after, end) : own;
    return label && !label.startsWith('^') && this.isDefined(label) ? { label, end } : undefined;
  }
}

export function parseInline({ text, start }: Prose, isDefined: (label: string) => boolean): Span[] {
  let scanner: Scanner | undefined;
  MARK.lastIndex = 0;
  for (let mark; (mark = MARK.exec(text));) {
    scanner ??= new Scanner(text, start, isDefined);
    MARK.lastIndex = scanner.read(mark[0], mark.index) ?? MARK.lastIndex;
  }
  return scanner?.spans ?? [];
}
