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
