import type { Root } from 'mdast';
import { type Options, fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

/** An HTML comment, or one of the other things that a browser reads as one. Left open, it runs to the end. */
export const HTML_COMMENT = /<!--(?:-?>|[^]*?(?:--!?>|$))|<[!?][^>]*(?:>|$)/g;
export const HTML_TAG = /<(\/?[a-z][^\s/<>]*)((?:[\s/](?:"[^"]*"|'[^']*'|[^<>"'])*)?)>/gi;

type Extension = NonNullable<Options['extensions']>[number];

/** Lines, quote marks and brackets outside code blocks. Parsing takes time by their square, and anyone can write them. */
const MOST_MARKS = 4000;
const DEEPEST_COLUMN = 200;

function bounded(): Extension {
  let marks = 0;
  const count = (isNesting: boolean): NonNullable<Extension['text']>[string] => ({
    tokenize(_effects, _ok, notThis) {
      if (++marks > MOST_MARKS || (isNesting && this.now().column > DEEPEST_COLUMN)) throw new RangeError();
      return notThis;
    },
  });
  const at = (characters: string, isNesting: boolean) =>
    Object.fromEntries(Array.from(characters, (mark) => [mark.charCodeAt(0), count(isNesting)]));
  const [brackets, containers] = [at('[]<', false), at('>-+*[0123456789', true)];
  // Emphasis hides nothing, and is the slowest to parse.
  return {
    text: brackets,
    document: containers,
    flow: { null: count(false) },
    disable: { null: ['attention', 'strikethrough'] },
  };
}

/** The structure of a text, without emphasis. Nothing if it has more markup than any person writes. */
export function parseMarkdown(markdown: string): Root | undefined {
  try {
    return fromMarkdown(markdown, { extensions: [gfm(), bounded()], mdastExtensions: [gfmFromMarkdown()] });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
