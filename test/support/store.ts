import { declaredSettings } from '../../src/process/plugins.js';
import { openStore as open } from '../../src/store/store.js';

/** The settings blocks' schemas, with those of the product's plug-ins. */
export const { blocks: BLOCKS } = declaredSettings();

/** The real store. `seeds` stands for what variables say of the settings. */
export function openStore(place, secrets, seeds = {}) {
  return open(place, secrets, { ...declaredSettings(), seeds });
}
