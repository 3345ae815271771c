import { findTags, type Tag } from '../markdown/html.js';
import { parseMarkdown, unescapeMarkdown } from '../markdown/parse.js';
import { replaceSpans, type Span } from '../markdown/span.js';
import { normalizeText } from '../text/excerpt.js';

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]|[^\P{Cc}\t\n\r]/u;
/** Joiners and selectors that shape an emoji or a word. They stay, because readers see their effect. */
const SHAPING =
  /\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?(?:\u200D(?=\p{Extended_Pictographic}))?|[#*\d]\uFE0F\u20E3|[\p{sc=Arabic}\p{sc=Devanagari}\p{sc=Bengali}\p{sc=Malayalam}\p{sc=Sinhala}](?:\u200C|\u200D)(?=\p{L})/u;
const SHAPING_OR_INVISIBLE = new RegExp(`(${SHAPING.source})|${INVISIBLE.source}`, 'gu');
/** No script puts over 30 accents on one letter, and normalizing a longer run takes time by its square. */
const PILE_OF_MARKS = /([\p{M}\uFF9E\uFF9F]{30})[\p{M}\uFF9E\uFF9F]+/gu;
const ADDRESS_ATTRIBUTE = /\s(?:src|href)\s*=\s*(?:"[^"\s]*"|'[^'\s]*'|[^\s"']+)/gi;
const DEFINITION = /^(\[(?:\\[^]|[^\]\\])*\]:)[\s>]*(<[^>]*>|\S+)/;
/** All that Markdown can hide begins with one of these, or with the line under a table's head. */
const MAY_HIDE = /[<[]|&#|```|~~~|-[ \t:]*\||\|[ \t:]*-|:-|-:/;
/** Removing hidden markup can join its neighbours into more, so the text is cleaned until it no longer changes. */
const PASSES = 4;
const LEFT_OUT =
  '(A part is left out: its markup is too tangled to tell what readers see of it. Tell its writer so, and that it can be read inside a code block.)';

/** Plain text, such as a title or a log, without zero-width, tag, direction and control characters. */
export function visibleCharacters(text: string): string {
  const whole = text.toWellFormed();
  return (INVISIBLE.test(whole) ? whole.replace(SHAPING_OR_INVISIBLE, '$1') : whole).replace(PILE_OF_MARKS, '$1');
}

function withoutInvisibleEntities(text: string): string {
  return text.replace(/&#(x[\da-f]{1,6}|\d{1,7});/gi, (entity, digits: string) => {
    const code = Number(`0${digits}`);
    return code <= 0x10ffff && INVISIBLE.test(String.fromCodePoint(code)) ? '' : entity;
  });
}

function visibleHtml(html: string): string {
  const bareTag = ({ name, attributes }: Tag) =>
    name && `<${name}${attributes.match(ADDRESS_ATTRIBUTE)?.join('') ?? ''}>`;
  return withoutInvisibleEntities(replaceSpans(html, findTags(html), bareTag));
}

/**
 * The ends of a text that are seen whatever its structure. Its start runs to the first mark that may hide something.
 * Its end is a last paragraph without one, unless HTML comes before, since only that can hide across a blank line.
 */
function keepSurelyVisible(markdown: string): string {
  const first = markdown.search(MAY_HIDE);
  if (first < 0) return markdown;
  const last = markdown.slice(Math.max(first, markdown.trimEnd().lastIndexOf('\n\n')));
  const isSeen = /^\n\n\S/.test(last) && !MAY_HIDE.test(last) && !markdown.includes('<');
  return `${markdown.slice(0, first)}\n${LEFT_OUT}${isSeen ? last : ''}`;
}

const encodeSpaces = (address: string) => address.replace(/\s/g, encodeURIComponent);

function withoutHiddenMarkup(markdown: string): string {
  if (!MAY_HIDE.test(markdown)) return markdown;
  const spans = parseMarkdown(markdown);
  const uses = spans.filter(({ kind }) => kind !== 'definition' && kind !== 'footnote');
  const used = new Set(uses.map(({ label }) => label));

  function toVisible({ kind, address = '', label }: Span, source: string): string | undefined {
    switch (kind) {
      case 'html':
        return visibleHtml(source);
      case 'entity':
        return withoutInvisibleEntities(source);
      case 'image':
        return label ? `![][${label.toLowerCase()}]` : `![](${encodeSpaces(address)})`;
      case 'link':
        return source.startsWith('[](') ? '' : undefined;
      case 'target':
        return `(${encodeSpaces(address)})`;
      case 'definition': {
        // Only the first definition of a label counts.
        const [, name, target = ''] = (used.delete(label) && DEFINITION.exec(source)) || [];
        return name ? `${name} ${encodeSpaces(target)}` : '';
      }
      case 'footnote':
        return used.delete(label) ? undefined : '';
      case 'dropped':
        return '';
      case 'unparsed':
        return keepSurelyVisible(source);
      default:
        return undefined;
    }
  }

  return replaceSpans(markdown, spans, toVisible);
}

/**
 * Markdown without what its readers cannot see: comments, invisible characters, unused definitions, alternative texts,
 * titles and attributes. Code, and the addresses of links and images, stay as they were written.
 */
export function visibleText(markdown: string): string {
  let text = normalizeText(markdown);
  for (let pass = 0; pass < PASSES; pass++) {
    const visible = visibleCharacters(withoutHiddenMarkup(text));
    if (visible === text) return text.replace(/^\s*\n/, '').trimEnd();
    text = visible;
  }
  return keepSurelyVisible(text);
}

/** The addresses of the images that Markdown or HTML shows, in order. */
export function imageAddresses(markdown: string): string[] {
  const spans = parseMarkdown(markdown).sort((a, b) => a.start - b.start);
  const sliceSpan = ({ start, end }: Span) => markdown.slice(start, end);
  const definitions = spans.filter(({ kind }) => kind === 'definition').reverse();
  const defined = new Map(definitions.map((span) => [span.label, DEFINITION.exec(sliceSpan(span))?.[2]]));
  const written = spans.flatMap((span) => {
    if (span.kind === 'image') return span.address ?? defined.get(span.label) ?? [];
    const images = span.kind === 'html' ? findTags(sliceSpan(span)).filter(({ name }) => /^img$/i.test(name)) : [];
    return images.flatMap(({ attributes }) => /\ssrc\s*=\s*["']?([^"'\s]+)/i.exec(attributes)?.[1] ?? []);
  });
  return written.map((address) => unescapeMarkdown(address.replace(/^<(.*)>$/, '$1')));
}
