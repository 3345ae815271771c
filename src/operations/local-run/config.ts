import type { Seeds } from '../../domain/settings/blocks.js';
import { PLUGINS } from '../../plugins/list.js';
import { loadConfig, type Config } from '../../process/config.js';
import { collectSecrets } from '../../process/environment.js';
import { declaredVariables } from '../../process/plugins.js';
import { freePort } from '../../process/ports.js';

/** These would connect the run to a running agent's state, or may belong to the user's own project. */
const IGNORED_VARIABLES = /^(DATABASE_URL$|TEMPORAL_|SUPERAGENT_(HOST|PORT)$)/;

/** A variable that a Source only borrows from another program stays, since `prepare` may run that program. */
function configuresSource(name: string): boolean {
  const sources = PLUGINS.filter(({ source }) => source);
  if (name.startsWith('SUPERAGENT_')) return name in declaredVariables(sources);
  return sources.some((plugin) => name.startsWith(`${plugin.name.toUpperCase()}_`));
}

/** A configuration that shares nothing with an agent on the same machine: no Source, and its own state and ports. */
export async function createLocalConfig(
  given: NodeJS.ProcessEnv,
  stateDir: string,
  settings: Seeds['executor'],
): Promise<Config> {
  const ports = new Set<number>();
  while (ports.size < 2) ports.add(await freePort());
  const [server, ui] = [...ports].map(String);
  const kept = Object.entries(given).filter(([name]) => !IGNORED_VARIABLES.test(name) && !configuresSource(name));
  const config = loadConfig({
    SUPERAGENT_LOG_LEVEL: 'warn',
    ...Object.fromEntries(kept),
    SUPERAGENT_STATE_DIR: stateDir,
    SUPERAGENT_TEMPORAL_PORT: server,
    SUPERAGENT_TEMPORAL_UI_PORT: ui,
  });
  const model = settings?.model || config.settings.seeds.executor?.model;
  const executor = { ...settings, model, directory: '', memory: 'off', autoMerge: false } as const;
  return {
    ...config,
    secrets: collectSecrets(given),
    plugins: config.plugins.filter(({ source }) => !source),
    settings: { ...config.settings, seeds: { executor, eval: { model } } },
  };
}
