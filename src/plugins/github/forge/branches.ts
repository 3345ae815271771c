import { z } from 'zod';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { Branch } from '../client/schemas.js';

const Rule = z.object({ type: z.string() });
/** Rules that say how commits and names must look, or that history must stay. They keep nobody from pushing. */
const ALLOWS_PUSHES =
  /^(?:creation|deletion|non_fast_forward|required_linear_history|required_signatures|copilot_code_review|\w+_pattern|(?:max_)?file_\w+)$/;

const CLASSIC_SIGNATURES = `query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
  defaultBranchRef { refUpdateRule { requiresSignatures } }
} }`;
const ClassicSignatures = z.object({
  repository: z.object({
    defaultBranchRef: z.object({ refUpdateRule: z.object({ requiresSignatures: z.boolean() }).nullish() }).nullish(),
  }),
});

export function readBranch({ api }: Pick<Repository, 'api'>, name: string): Promise<Branch | undefined> {
  return unlessDenied(api.get(`branches/${encodeURIComponent(name)}`, Branch), 404);
}

/** The types of the ruleset rules that cover a branch, which need not exist yet. */
export async function listRules({ api }: Pick<Repository, 'api'>, branch: string): Promise<string[]> {
  const rules = await unlessDenied(api.list(`rules/branches/${encodeURIComponent(branch)}`, Rule));
  return rules?.map(({ type }) => type) ?? [];
}

/** GitHub calls a branch protected as soon as any ruleset matches it, so the rules themselves decide. */
export async function isProtected(repository: Repository, name: string): Promise<boolean> {
  const branch = await readBranch(repository, name);
  if (!branch?.protected) return false;
  if (branch.protection?.enabled) return true;
  const rules = await listRules(repository, name);
  return rules.length === 0 || !rules.every((rule) => ALLOWS_PUSHES.test(rule));
}

/** Whether unsigned commits could not be pushed to `workBranch`, or not be merged into the default branch. */
export async function requiresSignatures(repository: Repository, workBranch: string): Promise<boolean> {
  const { api, facts } = repository;
  const [owner, name] = facts.full_name.split('/');
  const [work, base, classic] = await Promise.all([
    listRules(repository, workBranch),
    listRules(repository, facts.default_branch),
    // REST shows classic branch protection to administrators alone.
    unlessDenied(api.graphql(CLASSIC_SIGNATURES, { owner, name }, ClassicSignatures)),
  ]);
  if ([...work, ...base].includes('required_signatures')) return true;
  return Boolean(classic?.repository.defaultBranchRef?.refUpdateRule?.requiresSignatures);
}
