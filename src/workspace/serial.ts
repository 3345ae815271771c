/** Runs the tasks of one key one after another. */
export class Serial {
  #last = new Map<string, Promise<unknown>>();

  run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(task);
    const settled = result
      .catch(() => undefined)
      .then(() => this.#last.get(key) === settled && this.#last.delete(key)) as Promise<unknown>;
    this.#last.set(key, settled);
    return result;
  }
}
