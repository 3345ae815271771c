/** Schemas for the values that people type into variables and settings. */
import { z } from 'zod';

/** `owner/name`, however it was pasted: as a page's address, a clone address, or with `.git`. */
export function repositoryName(text: string): string {
  const path = text.trim().replace(/^(?:\w+:\/\/[^/]+\/|[\w-]+@[^:]+:|[\w-]+(?:\.[\w-]+)+\/)([^/]+\/[^/?#]+).*$/, '$1');
  return path.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '');
}

/** A Forge other than the main one puts its own name and a colon first. */
const NAME = /^([a-z]+:)?[\w.-]+\/[\w.-]+$/;
const HINT = 'Write the repository as owner/name, or paste its address.';

export const RepositoryName = z.string().overwrite(repositoryName).regex(NAME, HINT);
export const OptionalRepositoryName = z
  .string()
  .overwrite(repositoryName)
  .refine((name) => name === '' || NAME.test(name), HINT)
  .default('');

export function httpAddress(example: string): z.ZodURL {
  return z.url({ protocol: /^https?$/, error: `Write a whole address, such as ${example}.` });
}

/** An allowed list, from a variable. */
export const AccountList = z
  .string()
  .transform((list) => list.split(/[\s,;，；、]+/).map((entry) => entry.replace(/^@/, '')))
  .transform((entries) => entries.filter(Boolean))
  .pipe(z.array(z.string().regex(/^[\w.-]+(\[bot\]|\/[\w.-]+)?$/, 'Write logins, separated by commas or spaces.')))
  .transform((logins) => logins.map((id) => ({ id })));
