import type { Backend } from './route.js';

/** The page in Temporal's web UI with the agent's workflows, or with one Ticket's. */
export function temporalUrl({ uiUrl, namespace }: Backend['temporal'], ticket?: number): string | null {
  if (!uiUrl) return null;
  const list = `${uiUrl.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows`;
  return ticket === undefined ? list : `${list}/worker-${ticket}`;
}
