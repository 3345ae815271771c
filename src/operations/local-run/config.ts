import type { Seeds } from '../../domain/settings/blocks.js';
import { loadConfig, type Config } from '../../process/config.js';
import { secretsOf } from '../../process/environment.js';
import { freePort } from '../../process/ports.js';

/** These tie a process to a running agent's state and Sources. In a user's project, they may also mean something else. */
const NOT_FOR_A_RUN = /^(DATABASE_URL$|TEMPORAL_|GITHUB_|FEISHU_|SUPERAGENT_(HOST|PORT|REPOSITORY|ALLOWED)$)/;

/** A configuration that shares nothing with an agent on the same machine: its own state, Temporal and ports. */
export async function localConfig(
  given: NodeJS.ProcessEnv,
  stateDir: string,
  settings: Seeds['executor'],
): Promise<Config> {
  const ports = new Set<number>();
  while (ports.size < 2) ports.add(await freePort());
  const [server, ui] = [...ports].map(String);
  const config = loadConfig({
    SUPERAGENT_LOG_LEVEL: 'warn',
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !NOT_FOR_A_RUN.test(name))),
    SUPERAGENT_STATE_DIR: stateDir,
    SUPERAGENT_TEMPORAL_PORT: server,
    SUPERAGENT_TEMPORAL_UI_PORT: ui,
  });
  const model = settings?.model || config.seeds.executor?.model;
  const executor = { ...settings, model, directory: '', memory: 'off', autoMerge: false } as const;
  return { ...config, secrets: secretsOf(given), seeds: { executor, eval: { model } } };
}
