import type { PluginList } from '../../../src/api/shapes';
import { queries, useLive } from './api';

export type Plugin = PluginList['plugins'][number];

export function useLoadPlugins() {
  return useLive<PluginList>('plugins', false);
}

/** No page is shown before the list has loaded. */
export function plugins(): Plugin[] {
  return queries.getQueryData<PluginList>(['plugins'])?.plugins ?? [];
}

export function pluginNamed(name: string): Plugin | undefined {
  return plugins().find((plugin) => plugin.name === name);
}

/** The name of the plug-in that has the main repository. */
export function mainForge(): string {
  return plugins().find(({ gives }) => gives.includes('forge'))?.name ?? '';
}
