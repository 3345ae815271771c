import type { z } from 'zod';
import type { Repository } from '../client/github-client.js';
import type { EtagCache } from '../client/repository-api.js';
import { iso } from '../client/schemas.js';

/** An item can show up in a list after a newer one has, so each reading reaches back this far. */
export const OVERLAP_MS = 60_000;

export interface Changes<T> {
  /** What is new or changed, oldest first. */
  items: T[];
  since: number;
  /** Moves the cursor. Call it once the items' Triggers are stored. */
  done(): Promise<void>;
}

/** Polls one repository-wide list. Its URL, and so its ETag, stays the same until an item changes. */
export class ListFeed<T extends { id: number; updated_at: number }> {
  readonly #etags: EtagCache = new Map();
  #newest: number | undefined;
  #handled = new Map<number, T>();

  constructor(
    private readonly path: string,
    private readonly shape: z.ZodType<T>,
    private readonly query: Record<string, string> = {},
  ) {}

  async read({ api, intake, name }: Pick<Repository, 'api' | 'intake' | 'name'>, start: number): Promise<Changes<T>> {
    const key = `github:${name.toLowerCase()}:${this.path}`;
    const newest = (this.#newest ??= Number((await intake.cursor(key)) ?? start));
    const since = Math.max(start, newest - OVERLAP_MS);
    // Newest first, an item that changes while pages are turned pushes others back: they repeat, and none is skipped.
    const query = { ...this.query, sort: 'updated', direction: 'desc', since: iso(since) };
    const all = await api.with({ etags: this.#etags }).list(this.path, this.shape, { query, newestFirst: true });
    const isHandled = (item: T) => {
      const handled = this.#handled.get(item.id);
      return handled === item || (handled && JSON.stringify(handled) === JSON.stringify(item));
    };
    return {
      items: all.filter((item) => !isHandled(item)).sort((a, b) => a.id - b.id),
      since,
      done: async () => {
        const latest = all.reduce((time, item) => Math.max(time, item.updated_at), newest);
        if (latest > newest) await intake.saveCursor(key, latest);
        this.#newest = latest;
        this.#handled = new Map(all.map((item) => [item.id, item]));
      },
    };
  }
}
