import type { Nodes } from 'mdast';
import { HTML_COMMENT, HTML_TAG, parseMarkdown } from './markdown.js';
import type { Message } from './trigger.js';

/** A login or a team after `@`, unless it is part of a word, a path or a domain name. */
const HANDLE = /(?<![\w/`])@([a-z\d][\w-]*(?:\/[\w-]+)?)(?![\w/-]|\.+\w)/gi;
const QUOTING_ELEMENT = /<(a|blockquote|code|pre|script|style)(?=[\s>])[^]*?(?:<\/\1\s*>|$)/gi;
const EMPHASIS = /[*~]|(?<![a-z\d])_{1,3}|_{1,3}(?![a-z\d])/gi;
/** Of a text that is too tangled to parse, only this much is read. */
const OPENING = 200;

/** The text in which GitHub looks for mentions. */
function prose(node: Nodes): string {
  if (node.type === 'text' || node.type === 'html') return node.value;
  if (['blockquote', 'definition', 'footnoteDefinition', 'break'].includes(node.type)) return ' ';
  if (node.type === 'link' || node.type === 'linkReference' || !('children' in node)) return '…';
  return node.children.map(prose).join(' ');
}

/** Whom a message is for: the agent if it is mentioned anywhere, or someone else whose mention opens it. */
export function addresseeOf(markdown: string, login: string): Message['addressee'] {
  if (!markdown.includes('@')) return 'nobody';
  const root = parseMarkdown(markdown) ?? parseMarkdown(markdown.slice(0, OPENING));
  const text = (root ? prose(root) : '')
    .replace(HTML_COMMENT, ' ')
    .replace(QUOTING_ELEMENT, ' ')
    .replace(HTML_TAG, ' ')
    .replace(EMPHASIS, ' ')
    .trim();
  const mentions = [...text.matchAll(HANDLE)];
  // People write an App's handle with or without its suffix.
  const handle = login.replace(/\[bot\]$/, '').toLowerCase();
  if (mentions.some(([, name]) => name?.toLowerCase() === handle)) return 'agent';
  return mentions[0]?.index === 0 ? 'other' : 'nobody';
}
