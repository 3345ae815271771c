import { PermanentError } from '../../domain/errors.js';

/** The Thread of an issue or pull request: `github:acme/widgets#12`. */
export function issueThread(repository: string, number: number): string {
  return `github:${repository}#${number}`;
}

/** A Thread has either a `number` or, as in `github:acme/widgets@<sha>`, the `sha` of a commit. */
export function parseThread(thread: string): { repository: string; number?: number; sha?: string } {
  const [, repository, number, sha] = /^github:(.+)(?:#(\d+)|@([\da-f]+))$/.exec(thread) ?? [];
  if (!repository) throw new PermanentError(`${thread} is no Thread on GitHub.`);
  return { repository, number: number ? Number(number) : undefined, sha };
}

/** The number of the issue or pull request that a Thread names. Undefined for any other Thread, of any Source. */
export function issueNumber(thread: string): number | undefined {
  return Number(/^github:.+#(\d+)$/.exec(thread)?.[1]) || undefined;
}
