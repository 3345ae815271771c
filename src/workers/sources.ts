import type { Log } from '../ports/log.js';
import { createGitHub } from '../plugins/github/github.js';
import type { Intake, Source } from '../ports/source.js';
import type { Store } from '../store/store.js';
import type { Config } from '../process/config.js';

export type Sources = Omit<ReturnType<typeof createGitHub>, 'source'> & { sources: Source[] };

/** GitHub, and each other Source whose variables are set. One that is not set up is not even imported. */
export async function createSources(config: Config, store: Store, intake: Intake, log: Log): Promise<Sources> {
  const { env, secrets } = config;
  const given = { env, intake, secrets, log };
  const settings = () => store.settings.get('source:github');
  const { source, ...github } = createGitHub({ ...given, settings });
  const sources = [source];
  if (env.FEISHU_APP_ID) {
    const { createFeishu } = await import('../plugins/feishu/feishu.js');
    const repository = async (listed?: string) => {
      const name = listed || (await settings()).config.repository;
      return (await github.forge.lastingName?.(name)) ?? name;
    };
    sources.push(createFeishu({ ...given, settings: () => store.settings.get('source:feishu'), repository }));
  }
  return { ...github, sources };
}
