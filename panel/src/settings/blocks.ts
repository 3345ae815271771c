import type { Saved } from '../../../src/api/shapes';
import type { BlockName, Settings } from '../../../src/domain/settings/blocks';
import { call, useLive } from '../app/api';

export type Blocks = { [Name in BlockName]: { value: Settings[Name]; revision: number } };

export function useSettings() {
  return useLive<{ blocks: Blocks; policyVersion: number }>('settings', 10_000);
}

export function saveBlock(name: string, value: unknown, revision: number): Promise<Saved> {
  return call('PUT', `settings/${name}`, { value, revision });
}

/** Changes a few fields of a block as it stands now. */
export async function changeBlock<Name extends BlockName>(name: Name, change: (value: Settings[Name]) => void) {
  const { value, revision } = (await call<{ blocks: Blocks }>('GET', 'settings')).blocks[name];
  change(value);
  await saveBlock(name, value, revision);
}
