import { z } from 'zod';
import type { Secrets } from '../../domain/secrets.js';
import { imagesOf, type Entry, type Reasoning } from '../../domain/transcript.js';
import { chat } from './chat.js';
import type { Dialect, ToolOffer } from './dialect.js';
import type { Endpoint } from './endpoint.js';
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
}

export const DIALECTS: Record<Endpoint['api'], Dialect> = { chat, responses };

/** What providers have refused. A restart forgets it, which costs one refused request. */
export const quirks = { refusedPictures: new WeakSet<Entry>(), needsReasoning: new Set<string>() };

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

function itemsOf(entry: Entry, endpoint: Endpoint): [items: object[], after?: object[]] {
  const dialect = DIALECTS[endpoint.api];
  if (entry.role === 'assistant') {
    if (!entry.text.trim() && !entry.calls.length) return [[]];
    const origin = dialect.origin(endpoint);
    const { fields, ...rest }: Partial<Reasoning> = entry.reasoning?.origin === origin ? entry.reasoning : {};
    const filler = quirks.needsReasoning.has(origin) && !fields?.reasoning_content && { reasoning_content: '(none)' };
    return [dialect.answer(entry, { ...rest, fields: { ...fields, ...filler } })];
  }
  const images = endpoint.vision && !quirks.refusedPictures.has(entry) ? imagesOf(entry) : [];
  const missing = imagesOf(entry).length > images.length;
  const text = missing ? `[A picture was left out: this model cannot see it.]\n${entry.text}` : entry.text;
  if (entry.role !== 'tool') return [[dialect.user(text, images)]];
  return [
    [dialect.result({ ...entry, text })],
    images.length ? [dialect.user(`From call ${entry.callId}:`, images)] : undefined,
  ];
}

/** The request's JSON: well formed, with no known secret, and the transcript last so that it only grows at its end. */
export function requestBody({ system, entries, tools }: Question, endpoint: Endpoint, secrets: Secrets): Buffer {
  const dialect = DIALECTS[endpoint.api];
  const toJson = (value: object) =>
    JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? secrets.mask(part).toWellFormed() : part));
  const toList = (items: object[]) => Buffer.from(items.map((item) => `,${toJson(item)}`).join(''));
  const origin = dialect.origin(endpoint);
  const manner = [origin, endpoint.vision, quirks.needsReasoning.has(origin), secrets.version].join();

  const options = toJson(dialect.options(endpoint, tools.map(offerOf))).slice(0, -1);
  const pieces: Buffer[] = [
    Buffer.from(`${options},"${dialect.list}":[${toJson({ role: 'system', content: system })}`),
  ];
  const pictures: Buffer[] = [];
  for (const entry of entries) {
    let known = written.get(entry);
    const itsManner = quirks.refusedPictures.has(entry) ? `${manner},blind` : manner;
    if (known?.manner !== itsManner) {
      const [items, after] = itemsOf(entry, endpoint);
      written.set(entry, (known = { manner: itsManner, json: toList(items), after: after && toList(after) }));
    }
    if (pictures.length && entry.role !== 'tool') pieces.push(...pictures.splice(0));
    pieces.push(known.json);
    if (known.after) pictures.push(known.after);
  }
  return Buffer.concat(pieces.concat(pictures, [Buffer.from(']}')]));
}
