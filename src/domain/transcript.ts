import type { CallOutcome } from './step.js';

export interface ToolCall {
  id: string;
  name: string;
  /** Always valid JSON. */
  arguments: string;
}

/** A transcript is a plain list of these, and only grows at its end. */
export type Entry =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[] }
  | { role: 'tool'; callId: string; text: string; outcome: CallOutcome }
  /** Stands for every entry after the first and before the one whose id is `keptFrom`. */
  | { role: 'summary'; text: string; keptFrom: number };

export interface StoredEntry {
  id: number;
  key: string;
  at: string;
  entry: Entry;
}

export interface Usage {
  /** Cached ones included. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
}
