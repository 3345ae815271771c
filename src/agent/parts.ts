import { Refusal } from '../domain/failure.js';
import type { Log } from '../domain/log.js';
import type { Secrets } from '../domain/secrets.js';
import { sourceOf } from '../domain/thread.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Trigger } from '../domain/trigger.js';
import type { Forge } from '../sources/forge.js';
import type { Source } from '../sources/source.js';
import type { Store } from '../store/store.js';
import type { Workspace, Workspaces } from '../workspace/workspace.js';

/** What the agent is made of. Built once at start, and handed to whatever acts. */
export interface Parts {
  env: NodeJS.ProcessEnv;
  log: Log;
  secrets: Secrets;
  store: Store;
  sources: Source[];
  forge: Forge;
  workspaces: Workspaces;
  /** Stores Triggers and tells the router. */
  addTriggers(triggers: Trigger[]): Promise<void>;
}

export function sourceFor({ sources }: Pick<Parts, 'sources'>, thread: string): Source {
  const source = sources.find(({ name }) => name === sourceOf(thread));
  if (!source) throw new Refusal(`The Source of ${thread} is not set up any more. Set its variables and restart.`);
  return source;
}

/** The last of the Triggers that asked for a Ticket. */
export async function requestOf({ store }: Pick<Parts, 'store'>, { id, mandate }: TicketRecord): Promise<Trigger> {
  const request = (await store.triggers.all(mandate.request)).at(-1);
  if (!request) throw new Refusal(`The request of Ticket ${id} is no longer stored. Ask again in a new comment.`);
  return request;
}

export async function workspaceOf(parts: Parts, ticket: TicketRecord): Promise<Workspace> {
  const { id, name, repository, thread } = ticket;
  const [settings, author, request] = await Promise.all([
    parts.store.settings.get('executor'),
    parts.forge.account(),
    requestOf(parts, ticket),
  ]);
  const variables = await sourceFor(parts, thread).variables(request);
  return parts.workspaces.of({ ticket: id, name, repository, author, variables, settings });
}
