import type { Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

/** An HTML comment, or one of the other things that a browser reads as one. Left open, it runs to the end. */
export const HTML_COMMENT = /<!--(?:-?>|[^]*?(?:--!?>|$))|<[!?][^>]*(?:>|$)/g;
export const HTML_TAG = /<(\/?[a-z][^\s/<>]*)((?:[\s/](?:"[^"]*"|'[^']*'|[^<>"'])*)?)>/gi;

export function parseMarkdown(markdown: string): Root {
  return fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
}
