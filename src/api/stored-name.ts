import type { Backend } from './route.js';

/** A filter may name a repository as it is called today. */
export async function storedName(
  { forge }: Backend['services'],
  repository: string | undefined,
): Promise<string | undefined> {
  return (repository && (await forge.lastingName?.(repository))) || repository;
}
