import type { Backend } from './route.js';

/** A repository's page, unless its Forge is no longer set up. */
export function repositoryUrl({ services }: Backend, repository: string): string {
  return services.forges.find((forge) => forge.owns(repository))?.repositoryUrl(repository) ?? '';
}

/** The workflows of the agent's namespace in Temporal's web UI, or one Ticket's. */
export function temporalUrl({ temporal: { uiUrl, namespace } }: Backend, ticket?: number): string | null {
  if (!uiUrl) return null;
  const list = `${uiUrl.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows`;
  return ticket === undefined ? list : `${list}/worker-${ticket}`;
}
