/** A stretch of a Markdown text. Spans may lie inside each other, and what is in none of them is prose. */
export interface Span {
  kind:
    | 'quote'
    | 'codeBlock'
    | 'code'
    | 'html'
    | 'entity'
    | 'autolink'
    | 'link'
    | 'image'
    /** What follows a link's text: its address and title. */
    | 'target'
    | 'definition'
    | 'footnote'
    | 'footnoteReference'
    /** What is never shown: the words after a code block's language, and cells beyond a table's last column. */
    | 'dropped'
    /** Text whose structure would take too long to work out. */
    | 'unparsed';
  start: number;
  end: number;
  /** As it was written. */
  address?: string;
  /** What ties a reference to its definition, without case. */
  label?: string;
}

/** `text` with each span replaced by what `replace` gives, if that is anything. Spans inside a replaced one are skipped. */
export function replaceSpans<Item extends Pick<Span, 'start' | 'end'>>(
  text: string,
  spans: Item[],
  replace: (span: Item, source: string) => string | undefined,
): string {
  let result = '';
  let from = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const replacement = span.start < from ? undefined : replace(span, text.slice(span.start, span.end));
    if (replacement === undefined) continue;
    result += text.slice(from, span.start) + replacement;
    from = span.end;
  }
  return result + text.slice(from);
}
