import { PermanentError } from '../domain/errors.js';
import type { Log } from '../ports/log.js';
import type { Secrets } from '../domain/text/secrets.js';
import { sourceOf } from '../domain/trigger/thread.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Trigger } from '../domain/trigger/trigger.js';
import type { Forge } from '../ports/forge.js';
import type { Source } from '../ports/source.js';
import type { Store } from '../store/store.js';
import type { Workspace, Workspaces } from '../ports/workspace.js';

/** What the agent is made of. Built once at start, and handed to whatever acts. */
export interface Services {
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

export function sourceFor({ sources }: Pick<Services, 'sources'>, thread: string): Source {
  const source = sources.find(({ name }) => name === sourceOf(thread));
  if (!source)
    throw new PermanentError(`The Source of ${thread} is not set up any more. Set its variables and restart.`);
  return source;
}

/** The last of the Triggers that asked for a Ticket. */
export async function loadRequest({ store }: Pick<Services, 'store'>, { id, mandate }: TicketRecord): Promise<Trigger> {
  const request = (await store.triggers.all(mandate.request)).at(-1);
  if (!request)
    throw new PermanentError(`The request of Ticket ${id} is no longer stored. Ask again in a new comment.`);
  return request;
}

export async function loadWorkspace(services: Services, ticket: TicketRecord): Promise<Workspace> {
  const { id, name, repository, thread } = ticket;
  const [settings, author, request] = await Promise.all([
    services.store.settings.get('executor'),
    services.forge.account(),
    loadRequest(services, ticket),
  ]);
  const variables = await sourceFor(services, thread).variables(request);
  return services.workspaces.of({ ticket: id, name, repository, author, variables, settings });
}
