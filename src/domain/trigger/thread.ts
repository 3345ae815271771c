/** A Thread's key begins with the name of its Source: `github:acme/widgets#12`, `feishu:oc_1/om_2`. */
export function sourceOf(thread: string): string {
  return thread.slice(0, thread.indexOf(':'));
}

/** The Thread of an issue or pull request. */
export function issueThread(repository: string, number: number): string {
  return `github:${repository}#${number}`;
}

/** The issue or pull request that a Thread is, if it is one. */
export function issueOf(thread: string): { repository: string; number: number } | undefined {
  const [, repository, number] = /^github:(.+)#(\d+)$/.exec(thread) ?? [];
  return repository ? { repository, number: Number(number) } : undefined;
}

/** What people call a Thread: `#12`. */
export function threadLabel(thread: string): string {
  const issue = issueOf(thread);
  return issue ? `#${issue.number}` : thread;
}
