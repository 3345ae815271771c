import { mkdir, readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PermanentError } from '../../domain/errors.js';
import { findProgram } from '../../workspace/programs.js';

const TEMPORAL = { name: 'temporal', variable: 'SUPERAGENT_TEMPORAL', condaPackage: 'temporalio-cli' };

/** The SDK fetches the program only on the way to starting a server, so one is started and stopped. */
async function downloadBySdk(downloadDir: string): Promise<void> {
  const { Runtime } = await import('@temporalio/worker');
  const server = await Runtime.instance().createEphemeralServer({
    type: 'dev-server',
    exe: {
      type: 'cached-download',
      downloadDir,
      version: 'default',
      ttl: 0,
      sdkName: 'sdk-typescript',
      sdkVersion: '1.28.0',
    },
    namespace: 'default',
    ip: '127.0.0.1',
    port: null,
    ui: false,
    uiPort: null,
    dbFilename: null,
    log: { format: 'json', level: 'never' },
    extraArgs: [],
    startupTimeout: null,
  });
  await Runtime.instance().shutdownEphemeralServer(server);
}

async function downloaded(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const folder = join(env.XDG_CACHE_HOME ?? join(env.HOME ?? homedir(), '.cache'), 'superagent', 'programs', 'sdk');
  const find = async () => (await readdir(folder)).find((name) => !name.endsWith('.downloading'));
  await mkdir(folder, { recursive: true });
  if (!(await find())) await downloadBySdk(folder);
  const name = await find();
  return name && join(folder, name);
}

/** The path of Temporal's CLI, which holds the server. It is installed into the user's cache if need be. */
export async function findTemporal(env: NodeJS.ProcessEnv): Promise<string> {
  const path = (await findProgram(TEMPORAL, env)) ?? (await downloaded(env).catch(() => undefined));
  if (path) return path;
  const command =
    process.platform === 'darwin' ? 'brew install temporal' : 'conda install -c conda-forge temporalio-cli';
  throw new PermanentError(
    `Temporal's CLI was not found and could not be downloaded. Run \`${command}\`, or name it in ${TEMPORAL.variable}.`,
  );
}
