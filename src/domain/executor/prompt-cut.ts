import { estimateTextTokens } from './compaction.js';
import type { Entry } from './transcript.js';

interface Prompt {
  system: string;
  entries: Entry[];
  tools: { description: string }[];
}

const SMALLEST_WINDOW = 2048;
/** Words, groups of digits and runs of signs. Tokenizers split at least this finely. */
const PIECE = /[^\s\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;
const MARGIN = 0.9;

/** A lower bound on any model's token count for a prompt. Reasoning is left out, since many templates drop it. */
function countFewestTokens({ system, entries, tools }: Prompt): number {
  const calls = entries.flatMap((entry) => (entry.role === 'assistant' ? entry.calls : []));
  const texts = [system, ...tools.map(({ description }) => description), ...entries.map(({ text }) => text)];
  const text = texts.concat(calls.map((call) => call.arguments)).join(' ');
  return MARGIN * Math.min(text.match(PIECE)?.length ?? 0, estimateTextTokens(text));
}

/** Whether a count is at, or just under, a power of two, as context windows are. */
function fillsWindow(tokens: number): boolean {
  const window = 2 ** Math.round(Math.log2(tokens));
  return window >= SMALLEST_WINDOW && tokens <= window && tokens >= window * 0.97;
}

/**
 * Whether a server read only a part of the prompt, going by the tokens that it counted.
 * Some gateways count too few for other reasons, so unless the server is known to cut, the count must also look like a window's size.
 */
export function wasPromptCut(prompt: Prompt, countedTokens: number, isKnownToCut: boolean): boolean {
  return countedTokens > 0 && (isKnownToCut || fillsWindow(countedTokens)) && countedTokens < countFewestTokens(prompt);
}
