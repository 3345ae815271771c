import { z } from 'zod';
import { messageOf } from '../../../domain/errors.js';
import { oneLine } from '../../../domain/text/shorten.js';
import type { MergeStatus, NewPull, Pull, PullText } from '../../../ports/forge.js';
import { DeniedError } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { PullRequest } from '../client/schemas.js';
import { toState } from '../intake/thread-state.js';
import { bodyWithMarker } from '../messages/marker.js';
import { listSubmittedReviews } from '../messages/reviews.js';
import { listRules } from './branches.js';
import { allPassed, listChecks } from './checks.js';

const LONGEST_TITLE = 256;

function toPull({ facts }: Pick<Repository, 'facts'>, pull: PullRequest): Pull {
  const { number, html_url: url, draft, head, base, additions, deletions = 0 } = pull;
  // A size that is not known must not pass for a small one.
  const changedLines = additions === undefined ? Number.MAX_SAFE_INTEGER : additions + deletions;
  const fork = head.repo?.id !== facts.id;
  const refs = { branch: head.ref, head: head.sha, base: base.ref };
  return { number, url, state: toState(pull), draft, ...refs, fork, changedLines };
}

function pullFields(repository: Repository, { key, title, body }: PullText): { title: string; body: string } {
  return { title: oneLine(repository.secrets.mask(title), LONGEST_TITLE), body: bodyWithMarker(repository, key, body) };
}

export async function readPull(repository: Repository, number: number): Promise<Pull> {
  return toPull(repository, await repository.api.get(`pulls/${number}`, PullRequest));
}

export async function findPull(repository: Repository, branch: string): Promise<Pull | undefined> {
  // GitHub ignores a `head` without the owner, and Gitea ignores any.
  const query = { state: 'all', head: `${repository.facts.full_name.split('/')[0]}:${branch}` };
  const pulls = (await repository.api.list('pulls', PullRequest, { query })).map((pull) => toPull(repository, pull));
  const [newest] = pulls.filter((pull) => pull.branch === branch && !pull.fork).sort((a, b) => b.number - a.number);
  // The list leaves out a pull request's size.
  return newest && readPull(repository, newest.number);
}

export async function openPull(repository: Repository, pull: NewPull): Promise<Pull> {
  const fields = { ...pullFields(repository, pull), head: pull.branch, base: pull.base, draft: pull.draft ?? false };
  try {
    return toPull(repository, await repository.api.write('POST', 'pulls', fields, PullRequest));
  } catch (error) {
    // An earlier attempt, whose answer was lost, may have opened it.
    const alreadyExists = error instanceof DeniedError && /already exists/i.test(error.message);
    const existing = alreadyExists ? await findPull(repository, pull.branch) : undefined;
    if (existing?.state === 'open') return existing;
    throw error;
  }
}

/** Only GraphQL can make a draft ready or the reverse. Where it refuses, the answer shows that nothing changed. */
export async function updatePull(repository: Repository, number: number, text: PullText): Promise<Pull> {
  const { api, log } = repository;
  const pull = await api.write('PATCH', `pulls/${number}`, pullFields(repository, text), PullRequest);
  const { draft = pull.draft } = text;
  if (draft === pull.draft) return toPull(repository, pull);
  const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  try {
    const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
    await api.graphql(query, { id: pull.node_id }, z.unknown());
    return toPull(repository, { ...pull, draft });
  } catch (error) {
    if (!(error instanceof DeniedError)) throw error;
    log.warn({ pull: pull.html_url, error: messageOf(error) }, 'Could not change whether a pull request is a draft');
    return toPull(repository, pull);
  }
}

export async function readMergeStatus(repository: Repository, number: number, head: string): Promise<MergeStatus> {
  // A merge rests on this, so what was denied earlier is asked for again.
  const denied = new Map<string, number>();
  const [checks, reviews] = await Promise.all([
    listChecks({ ...repository, denied }, head),
    listSubmittedReviews(repository, number),
  ]);
  // A token that cannot read check runs sees other Apps' checks only in the pull request's state.
  const hiddenCheckFails =
    denied.has('check runs') &&
    (await repository.api.get(`pulls/${number}`, PullRequest)).mergeable_state === 'unstable';
  // A comment-only review does not replace its author's earlier approval or objection.
  const verdicts = reviews.filter(({ state }) => !state.startsWith('COMMENT'));
  const latest = new Map(verdicts.map((review) => [review.user?.id, review]));
  const approvals = [...latest.values()].filter(
    ({ state, commit_id, dismissed }) => state === 'APPROVED' && commit_id === head && !dismissed,
  );
  return {
    checksPassed: allPassed(checks) && !hiddenCheckFails,
    approvers: approvals.flatMap(({ user }) => (user ? [String(user.id)] : [])),
  };
}

const ENQUEUE = `mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId }
}`;

async function enqueue({ api }: Pick<Repository, 'api'>, pull: PullRequest, head: string): Promise<void> {
  await api.graphql(ENQUEUE, { id: pull.node_id, head }, z.unknown()).catch((error: unknown) => {
    if (!(error instanceof DeniedError && /already (?:in|queued)/i.test(error.message))) throw error;
  });
}

export async function merge(repository: Repository, number: number, head: string): Promise<void> {
  const before = await repository.api.get(`pulls/${number}`, PullRequest);
  // Asked first, since an account that may bypass the queue would not be refused.
  if (before.state === 'open' && (await listRules(repository, before.base.ref)).includes('merge_queue'))
    return enqueue(repository, before, head);
  const { allow_squash_merge: squash = true, allow_merge_commit: commit = true } = repository.facts;
  const body = { sha: head, merge_method: squash ? 'squash' : commit ? 'merge' : 'rebase' };
  try {
    await repository.api.request(`pulls/${number}/merge`, { method: 'PUT', body });
  } catch (error) {
    // A queue of classic branch protection is in no ruleset.
    if (error instanceof DeniedError && /merge queue/i.test(error.message)) return enqueue(repository, before, head);
    const pull = error instanceof DeniedError ? await readPull(repository, number) : undefined;
    if (pull?.state !== 'merged' || pull.head !== head) throw error;
  }
}
