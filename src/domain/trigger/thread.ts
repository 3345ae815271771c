/** A Thread's key begins with the name of its Source and a colon. The rest is that Source's business. */
export function sourceName(thread: string): string {
  return thread.slice(0, thread.indexOf(':'));
}

/** The number of the issue or pull request that a Thread is, if it is one. */
export function issueNumber(thread: string): number | undefined {
  return Number(/#(\d+)$/.exec(thread)?.[1]) || undefined;
}

/** What people call a Thread: `#12`. */
export function threadLabel(thread: string): string {
  const number = issueNumber(thread);
  return number ? `#${number}` : thread;
}
