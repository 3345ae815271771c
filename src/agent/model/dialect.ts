import type { AnswerEntry, Entry, Image, Reasoning } from '../../domain/executor/transcript.js';
import type { Endpoint } from './endpoint.js';
import type { Traits } from './providers.js';
import type { ReportedUsage } from './usage.js';

export interface ToolOffer {
  name: string;
  description: string;
  parameters: object;
}

export const CACHE_CONTROL = { type: 'ephemeral' };

/** The event that stands for a stream's closing `[DONE]`. */
export const DONE = Object.freeze({});

/** A stream, read to its end. */
export interface Reading {
  answer: AnswerEntry;
  /** Why the answer ended, in the provider's word. Missing if the stream broke off first. */
  finishReason?: string;
  usage?: ReportedUsage;
  fingerprint?: string;
}

/** One provider API: how a transcript is written in it, and how its stream is read. */
export interface Dialect {
  path: string;
  /** The field of the request that holds the transcript. */
  list: string;
  /** Reasoning is passed back only to the origin that it came from. */
  origin(endpoint: Endpoint): string;
  /** The rest of the request. */
  options(endpoint: Endpoint, traits: Traits, tools: ToolOffer[]): object;
  user(text: string, images: Image[]): object;
  answer(entry: AnswerEntry, reasoning: Omit<Reasoning, 'origin'>, traits: Traits): object[];
  result(entry: Extract<Entry, { role: 'tool' }>): object;
  /** An item in the form that can hold a cache mark, with one if `marked`. Without it, `options` asks for caching. */
  cacheable?(item: object, marked: boolean): object;
  read(events: AsyncIterable<unknown>, origin: string): Promise<Reading>;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}
