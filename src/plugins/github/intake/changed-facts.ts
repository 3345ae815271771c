import type { Change } from '../../../domain/trigger/trigger.js';
import type { Repository } from '../client/github-client.js';
import { toSender } from '../messages/messages.js';
import { quoteName } from '../messages/subject.js';
import { isAgentLabel } from './assignments.js';
import type { IssueEvent } from './issue-events.js';
import type { Facts } from './snapshot.js';

/** The parts of a `changed` Trigger that differ from one to the next. */
export type Found = Pick<Change, 'summary'> &
  Partial<Pick<Change, 'id' | 'sender' | 'edit' | 'text' | 'at' | 'message' | 'head' | 'formerHead' | 'ref'>>;

interface ChangedFact extends Found {
  /** Tells the event that names who did it. */
  matches?: (event: IssueEvent) => boolean;
}

const named =
  (name: string) =>
  ({ event }: IssueEvent) =>
    event === name;
const lacking = (list: string[], other: string[]) => list.filter((name) => !other.includes(name));

function compareLists(repository: Repository, before: Facts, after: Facts): ChangedFact[] {
  const label =
    (deed: string, kind: string) =>
    (name: string): ChangedFact => ({
      summary: `the label ${quoteName(name)} was ${deed}`,
      matches: ({ event, label }) => event === kind && label?.name === name,
    });
  const assignee =
    (kind: string) =>
    (login: string): ChangedFact => ({
      summary: `${login} was ${kind}`,
      matches: ({ event, assignee }) => event === kind && assignee?.login === login,
    });
  // Adding the agent's label or assigning it is a request, and has a Trigger of its own.
  const added = lacking(after.labels, before.labels).filter((name) => !isAgentLabel(repository, name));
  return [
    ...added.map(label('added', 'labeled')),
    ...lacking(before.labels, after.labels).map(label('removed', 'unlabeled')),
    ...lacking(after.assignees, [...before.assignees, repository.agent.login]).map(assignee('assigned')),
    ...lacking(before.assignees, after.assignees).map(assignee('unassigned')),
  ];
}

/** What differs between two readings of an issue or pull request, its opening post aside. */
export function compareFacts(repository: Repository, before: Facts, after: Facts): ChangedFact[] {
  const { title, base, head, draft, locked, milestone } = after;
  const single: Partial<Record<keyof Facts, ChangedFact>> = {
    title: { summary: 'the title was changed', text: title, matches: named('renamed') },
    base: {
      summary: `the base was changed from ${quoteName(before.base)} to ${quoteName(base)}`,
      matches: named('base_ref_changed'),
    },
    head: head
      ? {
          summary: `someone else moved the branch from ${before.head.slice(0, 10)} to ${head.slice(0, 10)}`,
          head,
          formerHead: before.head,
        }
      : undefined,
    draft: draft
      ? { summary: 'it was made a draft', matches: named('convert_to_draft') }
      : { summary: 'it was marked ready for review', matches: named('ready_for_review') },
    locked: locked
      ? { summary: 'the conversation was locked', matches: named('locked') }
      : { summary: 'the conversation was unlocked', matches: named('unlocked') },
    milestone: milestone
      ? { summary: `the milestone was set to ${quoteName(milestone)}`, matches: named('milestoned') }
      : { summary: 'the milestone was removed', matches: named('demilestoned') },
  };
  const fields = Object.keys(single) as (keyof Facts)[];
  const changed = fields.flatMap((field) => (before[field] === after[field] ? [] : (single[field] ?? [])));
  return [...changed, ...compareLists(repository, before, after)];
}

/** Says who made a change, if one of the recent `events` shows it. */
export function withActor({ matches, ...found }: ChangedFact, events: IssueEvent[]): Found {
  const event = matches && events.findLast(matches);
  const actor = event?.assigner ?? event?.actor;
  return actor ? { ...found, summary: `${found.summary} by ${actor.login}`, sender: toSender(actor) } : found;
}
