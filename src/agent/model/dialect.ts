import type { AnswerEntry, Entry, Image, Reasoning } from '../../domain/transcript.js';
import type { Endpoint } from './endpoint.js';

export interface ToolOffer {
  name: string;
  description: string;
  parameters: object;
}

/** One provider API: how a transcript is written in it, and how its stream is read. */
export interface Dialect {
  path: string;
  /** The field of the request that holds the transcript. */
  list: string;
  /** Reasoning is passed back only to the origin that it came from. */
  origin(endpoint: Endpoint): string;
  /** The rest of the request. */
  options(endpoint: Endpoint, tools: ToolOffer[]): object;
  user(text: string, images: Image[]): object;
  answer(entry: AnswerEntry, reasoning: Omit<Reasoning, 'origin'>): object[];
  result(entry: Extract<Entry, { role: 'tool' }>): object;
  /** Gives nothing if the stream ended before the answer did. */
  read(events: AsyncIterable<unknown>, origin: string): Promise<AnswerEntry | undefined>;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}
