import type { Message } from '../../../domain/trigger/trigger.js';
import { type Repository, isAgent } from '../client/github-client.js';
import { type Issue, iso } from '../client/schemas.js';
import { fromIssue, toSender } from '../messages/messages.js';
import { listIssueEvents } from './issue-events.js';

export function isAgentLabel({ config }: Pick<Repository, 'config'>, name = ''): boolean {
  return config.label !== '' && name.toLowerCase() === config.label.toLowerCase();
}

export function isAssignedToAgent(repository: Repository, { assignees, labels }: Issue): boolean {
  if (assignees?.some((user) => isAgent(repository, user))) return true;
  return Boolean(labels?.some(({ name }) => isAgentLabel(repository, name)));
}

/** The requests made since `since` by assigning the agent or adding its label. Only the issue's events say by whom. */
export async function listAssignments(repository: Repository, issue: Issue, since: number): Promise<Message[]> {
  const [opening] = isAssignedToAgent(repository, issue) ? fromIssue(repository, issue) : [];
  if (!opening) return [];
  const events = await listIssueEvents(repository, issue.number);
  // The opening post may be a stranger's, so it is quoted: the words are not those of the person who asks.
  const quoted = `${opening.message.sender.login} wrote:\n\n${opening.message.text.replace(/^/gm, '> ')}`;
  return events.flatMap(({ id, event, created_at, actor, assigner, assignee, label }) => {
    // A person who shares the agent's account and assigns themselves means to do the work themselves.
    const assigned = event === 'assigned' && isAgent(repository, assignee) && !isAgent(repository, assigner ?? actor);
    if (created_at < since || !(assigned || (event === 'labeled' && isAgentLabel(repository, label?.name)))) return [];
    const deed = assigned ? 'Assigned to you' : `Labelled “${repository.config.label}” for you`;
    return {
      ...opening.message,
      id: `assigned-${id}`,
      kind: 'assigned',
      addressee: 'agent',
      sender: toSender(assigner ?? actor),
      text: `${deed} to work on. ${quoted}`,
      at: iso(created_at),
    };
  });
}
