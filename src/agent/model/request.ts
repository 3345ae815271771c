import { z } from 'zod';
import type { Secrets } from '../../domain/text/secrets.js';
import { listImages, type AnswerEntry, type Entry, type Reasoning } from '../../domain/executor/transcript.js';
import { chat } from './chat.js';
import type { Dialect, ToolOffer } from './dialect.js';
import type { Endpoint } from './endpoint.js';
import { NO_REASONING, findTraits, type Traits } from './providers.js';
import { responses } from './responses.js';

export interface ModelTool {
  name: string;
  description: string;
  parameters: z.ZodType;
  jsonSchema?: object;
}

export interface Question {
  system: string;
  entries: Entry[];
  tools: ModelTool[];
  /** A later request will begin with all of this one, so it is worth caching. */
  continues?: boolean;
}

const DIALECTS: Record<Traits['api'], Dialect> = { chat, responses };

export function dialectOf(endpoint: Endpoint): Dialect {
  return DIALECTS[endpoint.api === 'auto' ? findTraits(endpoint).api : endpoint.api];
}

/** The entries whose pictures a provider has refused. A restart forgets them, which costs one refused request. */
export const refusedPictures = new WeakSet<Entry>();

const CUT_SHORT = 'Your last answer reached the output limit and was cut short. Think and write less at once.';

const UNSHOWN = /^(\$schema|pattern|multipleOf|(exclusiveM|m)(in|ax)\w+)$/;
const offers = new WeakMap<ModelTool, ToolOffer>();

/** Every request pays for a schema's tokens, so limits and `null` are checked but not shown. */
function lean(key: string, part: unknown): unknown {
  if (key === 'type' && Array.isArray(part)) return part.find((type) => type !== 'null');
  // A parameter may have any of these names, and is an object.
  if (typeof part !== 'object') return UNSHOWN.test(key) ? undefined : part;
  const { anyOf, ...rest } = { ...part } as { anyOf?: object[] };
  return anyOf ? { ...anyOf[0], ...rest } : part;
}

export function offerOf(tool: ModelTool): ToolOffer {
  const { name, description } = tool;
  const offer = offers.get(tool) ?? {
    name,
    description,
    parameters: tool.jsonSchema ?? JSON.parse(JSON.stringify(z.toJSONSchema(tool.parameters, { io: 'input' }), lean)),
  };
  offers.set(tool, offer);
  return offer;
}

/** An entry as JSON. A result's pictures come `after` all results of the step, in a message that can hold them. */
interface Written {
  manner: string;
  json: Buffer;
  after?: Buffer;
}

/** Each entry is masked and written once, however many requests it is in. */
const written = new WeakMap<Entry, Written>();

/** Reasoning belongs to the model that made it. */
function reasoningFor({ reasoning, model }: AnswerEntry, endpoint: Endpoint): Omit<Reasoning, 'origin'> {
  if (reasoning?.origin !== dialectOf(endpoint).origin(endpoint)) return {};
  if (model === endpoint.model) return reasoning;
  // A provider that gives this field may also demand it.
  return reasoning.fields?.reasoning_content ? { fields: { reasoning_content: NO_REASONING } } : {};
}

function itemsOf(entry: Entry, endpoint: Endpoint, traits: Traits): [items: object[], after?: object[]] {
  const dialect = dialectOf(endpoint);
  if (entry.role === 'assistant') {
    const isEmpty = !entry.text.trim() && !entry.calls.length;
    const items = isEmpty ? [] : dialect.answer(entry, reasoningFor(entry, endpoint), traits);
    // Where there is a call, its result says so.
    return [entry.cutShort && !entry.calls.length ? [...items, dialect.user(CUT_SHORT, [])] : items];
  }
  const images = endpoint.vision && !refusedPictures.has(entry) ? listImages(entry) : [];
  const missing = listImages(entry).length > images.length;
  const text = missing ? `[A picture was left out: this model cannot see it.]\n${entry.text}` : entry.text;
  if (entry.role !== 'tool') return [[dialect.user(text, images)]];
  return [
    [dialect.result({ ...entry, text })],
    images.length ? [dialect.user(`From call ${entry.callId}:`, images)] : undefined,
  ];
}

/** Where this request ends, to write the cache, and where the one before ended, to read it however much came since. */
function cacheEnds({ entries, continues }: Question): (Entry | undefined)[] {
  if (!continues) return [];
  const latestAnswer = entries.findLastIndex(({ role }) => role === 'assistant');
  return [entries[latestAnswer - 1], entries.at(-1)];
}

/** The request's JSON: well formed, with no known secret, and the transcript last so that it only grows at its end. */
export function requestBody(question: Question, endpoint: Endpoint, secrets: Secrets): Buffer {
  const { system, entries, tools } = question;
  const dialect = dialectOf(endpoint);
  const traits = findTraits(endpoint);
  const toJson = (value: object) =>
    JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? secrets.mask(part).toWellFormed() : part));
  const itemJson = (item: object, marked: boolean) =>
    toJson(traits.cacheMarks && dialect.cacheable ? dialect.cacheable(item, marked) : item);
  const toList = (items: object[], marked = false) =>
    Buffer.from(items.map((item) => `,${itemJson(item, marked)}`).join(''));
  const manner = JSON.stringify([dialect.origin(endpoint), endpoint.model, endpoint.vision, traits, secrets.version]);
  const ends = traits.cacheMarks ? cacheEnds(question) : [];

  const options = toJson(dialect.options(endpoint, traits, tools.map(offerOf))).slice(0, -1);
  const pieces: Buffer[] = [
    Buffer.from(`${options},"${dialect.list}":[${itemJson({ role: 'system', content: system }, true)}`),
  ];
  const pictures: Buffer[] = [];
  for (const entry of entries) {
    let known = written.get(entry);
    const marked = ends.includes(entry);
    const itsManner = manner + (refusedPictures.has(entry) ? 'blind' : '') + (marked ? 'marked' : '');
    if (known?.manner !== itsManner) {
      const [items, after] = itemsOf(entry, endpoint, traits);
      written.set(entry, (known = { manner: itsManner, json: toList(items, marked), after: after && toList(after) }));
    }
    if (pictures.length && entry.role !== 'tool') pieces.push(...pictures.splice(0));
    pieces.push(known.json);
    if (known.after) pictures.push(known.after);
  }
  return Buffer.concat(pieces.concat(pictures, [Buffer.from(']}')]));
}
