/** The Thread of an issue or pull request: `github:acme/widgets#12`. */
export function issueThread(repository: string, number: number): string {
  return `github:${repository}#${number}`;
}

/** The issue or pull request that a Thread is, if it is one. */
export function parseIssueThread(thread: string): { repository: string; number: number } | undefined {
  const [, repository, number] = /^github:(.+)#(\d+)$/.exec(thread) ?? [];
  return repository ? { repository, number: Number(number) } : undefined;
}
