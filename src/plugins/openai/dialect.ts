import type OpenAI from 'openai';
import type { AnswerEntry, Entry, Image, Reasoning } from '../../domain/executor/transcript.js';
import type { Secrets } from '../../domain/text/secrets.js';
import type { ModelTarget, ReportedUsage, ToolOffer } from '../../ports/model-api.js';
import type { Traits } from './providers.js';

export interface Endpoint extends ModelTarget {
  sdk: OpenAI;
  /** The provider's base URL. `baseUrl` is only the setting, which may be empty. */
  address: string;
  secrets: Secrets;
}

export const CACHE_CONTROL = { type: 'ephemeral' };

/** The event that stands for a stream's closing `[DONE]`. */
export const DONE = Object.freeze({});

/** A stream, read to its end. */
export interface StreamResult {
  answer: AnswerEntry;
  /** Why the answer ended, in the provider's word. Missing if the stream broke off first. */
  finishReason?: string;
  usage?: ReportedUsage;
  fingerprint?: string;
}

/** One wire format: how a transcript is written in it, and how its stream is read. */
export interface Dialect {
  path: string;
  /** The field of the request that holds the transcript. */
  list: string;
  /** Reasoning goes back only to its origin. That follows the setting, so the default provider may change its address. */
  origin(endpoint: Endpoint): string;
  /** The rest of the request. */
  options(endpoint: Endpoint, traits: Traits, tools: ToolOffer[]): object;
  user(text: string, images: Image[]): object;
  answer(entry: AnswerEntry, reasoning: Omit<Reasoning, 'origin'>, traits: Traits): object[];
  result(entry: Extract<Entry, { role: 'tool' }>): object;
  /** An item in the form that can hold a cache mark, with one if `marked`. Without it, `options` asks for caching. */
  cacheable?(item: object, marked: boolean): object;
  read(events: AsyncIterable<unknown>, origin: string): Promise<StreamResult>;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}
