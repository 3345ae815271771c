import { LRUCache } from 'lru-cache';
import {
  selectKeptEntries,
  estimateEntryTokens,
  estimateTextTokens,
  sumEntryTokens,
} from '../../domain/executor/compaction.js';
import type { StepRef } from '../../domain/executor/step.js';
import { listImages, type Entry, type RepositorySkill, type StoredEntry } from '../../domain/executor/transcript.js';
import type { TranscriptQueries, TranscriptRef } from '../../store/transcripts.js';

const PAGE = 200;
const MAX_WINDOWS = 64;
const MAX_CHARACTERS = 32_000_000;

/** The part of a transcript that the model reads: its first entry, its latest summary, and what that kept. */
export class Window {
  summary = '';
  entries: StoredEntry[] = [];
  readonly callIds = new Set<string>();
  lastId: number;
  /** The request's size: what the provider last counted, if that is more than the estimate. */
  tokens = 0;
  characters = 0;
  #head: Entry[];

  constructor(readonly first: StoredEntry) {
    this.lastId = first.id;
    this.#head = [first.entry];
    this.#recount();
  }

  get skills(): RepositorySkill[] {
    return ('skills' in this.first.entry && this.first.entry.skills) || [];
  }

  /** The tokens that compaction can reduce. */
  get workTokens(): number {
    return sumEntryTokens(this.entries) + estimateTextTokens(this.summary);
  }

  listEntries(): Entry[] {
    return this.#head.concat(this.entries.map(({ entry }) => entry));
  }

  add(stored: StoredEntry): void {
    const { id, entry } = stored;
    if (id <= this.lastId) return;
    this.lastId = id;
    if (entry.role !== 'summary') {
      this.entries.push(stored);
      if (entry.role === 'assistant') this.tokens = Math.max(this.tokens, entry.usage?.inputTokens ?? 0);
      this.tokens += estimateEntryTokens(entry);
      return this.#countEntry(entry);
    }
    this.summary = entry.text;
    const text = `# Your earlier steps, summarized\n${entry.text}`;
    this.#head = entry.text ? [this.first.entry, { role: 'user', text }] : [this.first.entry];
    this.entries = selectKeptEntries(this.entries, entry);
    this.#recount();
  }

  #recount(): void {
    this.tokens = this.#head.reduce((sum, entry) => sum + estimateEntryTokens(entry), sumEntryTokens(this.entries));
    this.characters = 0;
    this.callIds.clear();
    for (const entry of this.listEntries()) this.#countEntry(entry);
  }

  #countEntry(entry: Entry): void {
    this.characters += listImages(entry).reduce((sum, { base64 }) => sum + base64.length, entry.text.length);
    if (entry.role !== 'assistant') return;
    for (const call of entry.calls) {
      this.callIds.add(call.id);
      this.characters += call.arguments.length;
    }
  }
}

/** Reads backwards, and no further than the latest summary keeps. */
export async function loadWindow(transcripts: TranscriptQueries, ref: TranscriptRef): Promise<Window> {
  const [first] = await transcripts.after(ref, 0, 1);
  if (!first) throw new Error(`The transcript ${ref.transcript} of Ticket ${ref.ticket} has no briefing.`);
  const newestFirst: StoredEntry[] = [];
  let from: number | undefined;
  for (let before = Infinity; before > (from ?? first.id); before = newestFirst.at(-1)?.id ?? 0) {
    const page = await transcripts.list(ref, { before: newestFirst.at(-1)?.id, limit: PAGE });
    for (const { entry } of page) if (entry.role === 'summary') from ??= entry.keptFrom;
    newestFirst.push(...page);
  }
  const window = new Window(first);
  for (const stored of newestFirst.reverse()) window.add(stored);
  return window;
}

/** The windows of the transcripts last used, so that a step reads only what is new. */
export class WindowCache {
  readonly #windows = new LRUCache<string, Window>({
    max: MAX_WINDOWS,
    maxSize: MAX_CHARACTERS,
    // A window over the limit pushes out all others, but is kept itself.
    sizeCalculation: ({ characters }) => Math.min(characters + 1, MAX_CHARACTERS),
  });

  constructor(private readonly transcripts: TranscriptQueries) {}

  /** The transcript's window, with every entry that any process has stored since. */
  async get(ref: TranscriptRef): Promise<Window> {
    const name = `${ref.ticket}/${ref.transcript}`;
    const window = this.#windows.get(name) ?? (await loadWindow(this.transcripts, ref));
    for (const stored of await this.transcripts.after(ref, window.lastId)) window.add(stored);
    // Setting the same object again would not update its size.
    this.#windows.delete(name);
    this.#windows.set(name, window);
    return window;
  }
}

/** One step of one transcript, as the functions that work on it need it. */
export interface Step {
  ref: StepRef;
  windows: WindowCache;
  signal: AbortSignal;
}
