import type { Nodes } from 'mdast';
import { HTML_COMMENT, HTML_TAG, parseMarkdown } from './markdown.js';

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]|[^\P{Cc}\t\n\r]/u;
/** One joiner or selector that shapes an emoji or a word of a joining script is seen, by its effect. */
const SHAPING =
  /\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?(?:\u200D(?=\p{Extended_Pictographic}))?|[#*\d]\uFE0F\u20E3|[\p{sc=Arabic}\p{sc=Devanagari}\p{sc=Bengali}\p{sc=Malayalam}\p{sc=Sinhala}](?:\u200C|\u200D)(?=\p{L})/u;
const SHAPING_OR_INVISIBLE = new RegExp(`(${SHAPING.source})|${INVISIBLE.source}`, 'gu');
const ADDRESS_ATTRIBUTE = /\s(?:src|href)\s*=\s*(?:"[^"\s]*"|'[^'\s]*'|[^\s"']+)/gi;
/** Taking one hidden thing out can join its neighbours into another. */
const PASSES = 4;
const TANGLED = '(Left out: this text has too much markup to tell what readers see of it.)';

/** Plain text, such as a title or a log, without zero-width, tag, direction and control characters. */
export function visibleCharacters(text: string): string {
  return text.toWellFormed().replace(SHAPING_OR_INVISIBLE, '$1');
}

function withoutInvisibleEntities(text: string): string {
  return text.replace(/&#(x[\da-f]{1,6}|\d{1,7});/gi, (entity, digits: string) => {
    const code = Number(`0${digits}`);
    return code <= 0x10ffff && INVISIBLE.test(String.fromCodePoint(code)) ? '' : entity;
  });
}

function visibleHtml(html: string): string {
  const bare = (_tag: string, name: string, attributes: string) =>
    `<${name}${attributes.match(ADDRESS_ATTRIBUTE)?.join('') ?? ''}>`;
  return withoutInvisibleEntities(html.replace(HTML_COMMENT, '').replace(HTML_TAG, bare));
}

function descendants(node: Nodes): Nodes[] {
  return 'children' in node ? [node, ...node.children.flatMap(descendants)] : [node];
}

const destination = (url: string) =>
  url.replace(/[\s()<>]/g, (c) => `%${c.charCodeAt(0).toString(16).padStart(2, '0')}`);

function withoutHiddenMarkup(markdown: string): string {
  if (!/[<[]|&#|```|~~~/.test(markdown)) return markdown;
  const root = parseMarkdown(markdown);
  if (!root) return TANGLED;
  const references = descendants(root).filter(({ type }) => type.endsWith('Reference'));
  const used = new Set(references.map((node) => ('identifier' in node ? node.identifier : '')));

  /** The source from `from` to `to`, with each of the nodes in it as it is seen. */
  function around(nodes: Nodes[], from: number, to: number): string {
    let text = '';
    for (const node of nodes) {
      const [start, end] = [node.position?.start.offset, node.position?.end.offset];
      if (start === undefined || end === undefined) continue;
      text += markdown.slice(from, start) + seen(node, start, end);
      from = end;
    }
    return text + markdown.slice(from, to);
  }

  function seen(node: Nodes, start: number, end: number): string {
    const source = markdown.slice(start, end);
    if (node.type === 'html') return visibleHtml(source);
    if (node.type === 'text') return withoutInvisibleEntities(source);
    if (node.type === 'image') return `![](${destination(node.url)})`;
    if (node.type === 'imageReference') return `![][${node.label}]`;
    if (node.type === 'definition') return used.has(node.identifier) ? `[${node.label}]: ${destination(node.url)}` : '';
    if (node.type === 'footnoteDefinition' && !used.has(node.identifier)) return '';
    if (node.type === 'code' && node.meta) return source.replace(/^([`~]+[ \t]*\S+).*/, '$1');
    if (node.type === 'link' && source.startsWith('[')) {
      const labelEnd = node.children.at(-1)?.position?.end.offset;
      return labelEnd ? `${around(node.children, start, labelEnd)}](${destination(node.url)})` : '';
    }
    return 'children' in node ? around(node.children, start, end) : source;
  }

  return around(root.children, 0, markdown.length);
}

/**
 * Markdown without what its readers cannot see: comments, invisible characters, unused definitions, alternative texts,
 * titles and attributes. Code, and the addresses of links and images, stay as they were written.
 */
export function visibleText(markdown: string): string {
  let text = markdown.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  for (let pass = 0; pass < PASSES; pass++) {
    const visible = visibleCharacters(withoutHiddenMarkup(text));
    if (visible === text) return text.replace(/^\s*\n/, '').trimEnd();
    text = visible;
  }
  return TANGLED;
}

/** The addresses of the images that Markdown or HTML shows, in order. */
export function imageAddresses(markdown: string): string[] {
  const root = parseMarkdown(markdown);
  const nodes = root ? descendants(root) : [];
  return nodes.flatMap((node) => {
    if (node.type === 'image') return [node.url];
    if (node.type === 'imageReference') {
      return nodes.flatMap((other) =>
        other.type === 'definition' && other.identifier === node.identifier ? [other.url] : [],
      );
    }
    if (node.type !== 'html') return [];
    const tags = node.value.replace(HTML_COMMENT, '').matchAll(/<img\b[^<>]*?\ssrc\s*=\s*["']?([^"'\s>]+)/gi);
    return [...tags].map(([, address = '']) => address.replaceAll('&amp;', '&'));
  });
}
