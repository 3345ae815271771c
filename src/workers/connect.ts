import { mainRepository, storedName, type Services } from '../agent/services.js';
import type { Connection, PluginContext } from '../ports/plugin.js';
import type { Config } from '../process/config.js';
import type { Store } from '../store/store.js';

export type Connected = Pick<Services, 'connections' | 'sources' | 'forges'>;

export function listConnected(connections: Record<string, Connection>): Connected {
  const all = Object.values(connections);
  return {
    connections,
    sources: all.flatMap(({ source }) => source ?? []),
    forges: all.flatMap(({ forge }) => forge ?? []),
  };
}

/** Connects each plug-in that is set up. */
export async function connectPlugins(
  { env, secrets, plugins }: Pick<Config, 'env' | 'secrets' | 'plugins'>,
  { store, intake, log }: Pick<PluginContext<unknown>, 'intake' | 'log'> & { store: Store },
): Promise<Record<string, Connection>> {
  const connections: Record<string, Connection> = {};
  async function repository(name?: string): Promise<string> {
    const connected = listConnected(connections);
    return storedName(connected, name || (await mainRepository(connected)));
  }
  for (const plugin of plugins) {
    if (plugin.requires?.[0] && !env[plugin.requires[0]]) continue;
    const settings = () => store.settings.get(plugin.source ? `source:${plugin.name}` : 'executor');
    connections[plugin.name] = await plugin.connect({ env, secrets, log, intake, settings, repository });
  }
  return connections;
}
