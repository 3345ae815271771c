import { z } from 'zod';

/** `owner/name`, however it was pasted: as a page's address, a clone address, or with `.git`. */
export function repositoryName(text: string): string {
  const path = text
    .trim()
    .replace(/^(?:\w+:\/\/[^/]+\/|[\w-]+@[^:]+:|(?:www\.)?github\.com\/)([^/]+\/[^/?#]+).*$/, '$1');
  return path.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '');
}

const NAME = /^[\w.-]+\/[\w.-]+$/;
const HINT = 'Write the repository as owner/name, or paste its address.';

export const RepositoryName = z.string().overwrite(repositoryName).regex(NAME, HINT);
export const OptionalRepositoryName = z
  .string()
  .overwrite(repositoryName)
  .refine((name) => name === '' || NAME.test(name), HINT)
  .default('');

export const GitHubSettings = z.object({
  enabled: z.boolean().default(true),
  config: z
    .object({
      repository: OptionalRepositoryName.describe('The repository to work in.'),
      repositories: z.array(RepositoryName).default([]).describe('Further repositories.'),
      cli: z
        .string()
        .trim()
        .default('gh')
        .describe('With no GITHUB_TOKEN, the token is what `<cli> auth token` prints.'),
      pollSeconds: z.number().positive().max(86_400).default(10).describe('Seconds between polls.'),
      label: z.string().trim().default('').describe('Adding this label asks the agent for work.'),
      disclosure: z
        .string()
        .trim()
        .min(1)
        .max(500)
        .default('🤖 _Written by an automated agent._')
        .describe('The first line of every message.'),
      observeIssues: z.boolean().default(false).describe('Assess new issues that do not address the agent.'),
      observePulls: z.boolean().default(false).describe('Assess new pull requests that do not address the agent.'),
      observeComments: z.boolean().default(false).describe('Assess comments that do not address the agent.'),
      observeCi: z.boolean().default(false).describe('Assess failed checks on the default branch.'),
    })
    .prefault({}),
});
export type GitHubSettings = z.infer<typeof GitHubSettings>;
