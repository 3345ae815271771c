/** A comment, or one of the other things that a browser reads as one. */
const COMMENT = /<!--(?:-?>|[^]*?(?:--!?>|$))|<[!?][^>]*>?/;
const TAG = /<(\/?[a-z][^\s/>]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>?/;
/** As in a browser, what is left open runs to the end. So a match never fails late, and one pass is enough. */
const MARKUP = new RegExp(`${COMMENT.source}|${TAG.source}`, 'gi');

export interface Tag {
  /** With its slash, if it closes an element. */
  name: string;
  attributes: string;
  start: number;
  end: number;
}

/** The tags of raw HTML, and its comments, which have no name. */
export function findTags(html: string): Tag[] {
  return Array.from(html.matchAll(MARKUP), ({ 0: source, 1: name = '', 2: attributes = '', index: start }) => ({
    name,
    attributes,
    start,
    end: start + source.length,
  }));
}
