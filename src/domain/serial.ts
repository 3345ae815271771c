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

/** Runs `work` one call at a time. Each caller gets a run that began after its call, and those who wait share one. */
export function serially<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<Result> | undefined;
  return () => {
    if (waiting) return waiting;
    const next = running.then(() => {
      waiting = undefined;
      return work();
    });
    running = next.catch(() => {});
    return (waiting = next);
  };
}
