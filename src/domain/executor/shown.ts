/** What a model has been given in the entries that it still has. What a compaction has dropped counts as new again. */
import { OUTPUT_START, type OutputMark } from './output.js';
import type { Shown, StoredEntry } from './transcript.js';

function listShown(entries: StoredEntry[]): Shown[] {
  return entries.flatMap(({ entry }) => ('shown' in entry && entry.shown) || []);
}

export function findOutputMark(entries: StoredEntry[], job: string): OutputMark {
  const marks = listShown(entries).flatMap(({ jobs = {} }) => Object.entries(jobs));
  return marks.findLast(([id]) => id === job)?.[1] ?? OUTPUT_START;
}

/** For an entry that gives the output of several jobs. */
export function mergeJobMarks(parts: { shown?: Shown }[]): Shown | undefined {
  const marks = parts.flatMap(({ shown }) => Object.entries(shown?.jobs ?? {}));
  return marks.length ? { jobs: Object.fromEntries(marks) } : undefined;
}

export function listShownInstructions(entries: StoredEntry[]): string[] {
  return listShown(entries).flatMap(({ folderInstructions = [] }) => folderInstructions);
}
