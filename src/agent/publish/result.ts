/** What the Executor is told of a `publish`. Each line goes by what the Forge answered, not by what was asked for. */
import { closesIssue } from '../../domain/git/pull-body.js';
import { cut } from '../../domain/text/shorten.js';
import type { Pull } from '../../ports/forge.js';
import type { LocalState, Pushed } from '../../ports/workspace.js';
import type { Wanted } from './publication.js';
import type { PullOutcome } from './pull.js';

export function describePush({ branch, head, previous, replaces, note }: Pushed, local: LocalState): string[] {
  const id = head.slice(0, 10);
  if (head === previous) return [`Nothing new was pushed: ${branch} was at ${id} already.`];
  const lines = [`Pushed ${id} to ${branch}${replaces ? `, in place of ${previous?.slice(0, 10)}` : ''}.`];
  if (note) return [...lines, note];
  return head === local.head ? lines : [...lines, 'Publishing gave your commits new ids, and your branch has them.'];
}

export function describeUncommitted({ uncommitted: { files, count } }: LocalState): string[] {
  if (count === 0) return [];
  const more = count > files.length ? `, and ${count - files.length} more` : '';
  return [`Not committed, and so not published: ${files.map((file) => cut(file, 200)).join(', ')}${more}`];
}

function describeDraft({ pull, edited }: PullOutcome, wanted: Wanted): string | undefined {
  const state = pull.draft ? 'a draft' : 'not a draft';
  if (wanted.draft === undefined || wanted.draft === pull.draft) {
    if (!pull.draft) return undefined;
    return edited.includes('draft')
      ? 'Somebody has made it a draft.'
      : 'It is a draft until you publish with draft false.';
  }
  if (edited.includes('draft')) return `It is ${state}: somebody chose that, and it stays so.`;
  return `It is ${state}: the Forge did not let you change that. Say in your report that a person must.`;
}

/** For a pull request of the Ticket's own. */
export function describeFields(outcome: PullOutcome, wanted: Wanted): string[] {
  const { pull, edited, refusal, isCut } = outcome;
  const texts = edited.filter((field) => field === 'title' || field === 'body');
  const keptBase = wanted.base && wanted.base !== pull.base && !edited.includes('base');
  return [
    texts.length > 0 &&
      `Somebody has edited its ${texts.join(' and ')}, and their version stays. Put what is new in your reply or report.`,
    edited.includes('base') && `Somebody has changed its base to ${pull.base}, and that stays.`,
    refusal && `Its title, body and base are as they were. ${refusal}`,
    isCut && 'Its body was too long, and has been cut.',
    keptBase && `The Forge did not change its base to ${wanted.base}. Say in your report that a person must.`,
    describeDraft(outcome, wanted),
  ].filter((line) => typeof line === 'string');
}

/** For somebody else's pull request, which gets only commits. */
export function describeUnused({ title, body, draft, closes }: Wanted): string[] {
  const given = Object.entries({ title, body, draft, closes }).filter(
    ([, value]) => value !== undefined && value !== '',
  );
  if (given.length === 0) return [];
  return [
    `It is somebody else’s, so your ${given.map(([name]) => name).join(', ')} went nowhere. Use reply or report.`,
  ];
}

export function describeClosing(
  pull: Pull,
  issue: number | undefined,
  wanted: Wanted,
  defaultBranch: string,
): string[] {
  if (!issue)
    return wanted.closes ? ['It closes nothing: the request was not made on an issue of this repository.'] : [];
  if (!closesIssue(pull.body, issue)) return wanted.closes ? [`Its body does not close #${issue}.`] : [];
  if (pull.base === defaultBranch) return [`Its body closes #${issue} when it is merged.`];
  return [`Its body names #${issue} to close, but only a merge into ${defaultBranch} does that. It will stay open.`];
}
