import { siteOf } from '../plugins/github/site.js';
import type { Backend } from './route.js';

/** A repository's page, on github.com or on the server whose API the agent uses. */
export function repositoryUrl({ services }: Backend, repository: string): string {
  // One that took another's former name is stored with `~` and its id.
  return `${siteOf(services.env.GITHUB_API_URL).pages}/${repository.replace(/~\d+$/, '')}`;
}

/** The workflows of the agent's namespace in Temporal's web UI, or one Ticket's. */
export function temporalUrl({ temporal: { uiUrl, namespace } }: Backend, ticket?: number): string | null {
  if (!uiUrl) return null;
  const list = `${uiUrl.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows`;
  return ticket === undefined ? list : `${list}/worker-${ticket}`;
}
