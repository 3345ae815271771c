import { findTags } from '../markdown/html.js';
import { parseMarkdown, unescapeMarkdown } from '../markdown/parse.js';
import { replaceSpans, type Span } from '../markdown/span.js';
import { normalizeText } from '../text/excerpt.js';
import type { Message } from './trigger.js';

/** A login or a team after `@`, unless it is part of a word, a path or a domain name. */
const HANDLE = /(?<![\w/`])@([a-z\d][\w-]*(?:\/[\w-]+)?)(?![\w/-]|\.+\w)/gi;
const QUOTING_TAG = /^\/?(?:a|blockquote|code|pre|script|style)$/i;
const QUOTING_ELEMENT = /(?<!\\)<(a|blockquote|code|pre|script|style)>[^]*?(?:<\/\1>|$)/gi;
const EMPHASIS = /[*~]|(?<![a-z\d])_{1,3}|_{1,3}(?![a-z\d])/gi;
/** The marks of lists, headings and tables, which may stand before a message's first word. */
const OPENING = /^(?:[\s#|+-]|\d{1,9}[.)]\s|\[[ x]\])*/;

/** What replaces a span before mentions are searched for, so that none in code or a quote counts. */
function maskSpan({ kind }: Span, source: string): string | undefined {
  if (kind === 'html')
    return replaceSpans(source, findTags(source), ({ name }) => (QUOTING_TAG.test(name) ? `<${name}>` : ' '));
  if (['quote', 'definition', 'footnote', 'dropped'].includes(kind)) return ' ';
  // A request in text that could not be parsed is still a request, unless its line is a quote.
  if (kind === 'unparsed') return source.replace(/^ {0,3}>.*/gm, '');
  return kind === 'entity' ? undefined : '…';
}

/** Whom a message is for: the agent if it is mentioned anywhere, or someone else whose mention opens it. */
export function findAddressee(message: string, login: string): Message['addressee'] {
  if (!message.includes('@')) return 'nobody';
  const markdown = normalizeText(message);
  const unquoted = replaceSpans(markdown, parseMarkdown(markdown), maskSpan).replace(QUOTING_ELEMENT, ' ');
  const text = unescapeMarkdown(unquoted).replace(EMPHASIS, ' ').replace(OPENING, '');
  const mentions = [...text.matchAll(HANDLE)];
  // People write an App's handle with or without its suffix.
  const handle = login.replace(/\[bot\]$/, '').toLowerCase();
  if (mentions.some(([, name]) => name?.toLowerCase() === handle)) return 'agent';
  return mentions[0]?.index === 0 ? 'other' : 'nobody';
}
