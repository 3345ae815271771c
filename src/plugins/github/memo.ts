const MOST_ENTRIES = 1000;

/** Answers that are kept for a while, so that a burst of callers costs one request. A failure is not kept. */
export class Memo<T> {
  readonly #entries = new Map<string, { at: number; value: Promise<T> }>();

  constructor(readonly lifeMs = Infinity) {}

  get(key: string, load: () => Promise<T>, lifeMs = this.lifeMs): Promise<T> {
    const known = this.#entries.get(key);
    if (known && Date.now() - known.at < lifeMs) return known.value;
    if (this.#entries.size >= MOST_ENTRIES) this.#entries.clear();
    const value = load();
    this.#entries.set(key, { at: Date.now(), value });
    value.catch(() => this.#entries.get(key)?.value === value && this.forget(key));
    return value;
  }

  clear(): void {
    this.#entries.clear();
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
