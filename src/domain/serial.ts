import pLimit from 'p-limit';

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
  const limit = pLimit(1);
  let waiting: Promise<Result> | undefined;
  const start = (): Promise<Result> => {
    waiting = undefined;
    return work();
  };
  return () => (waiting ??= limit(start));
}
