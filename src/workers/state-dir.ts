import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function stateDirOf(env: NodeJS.ProcessEnv): string {
  const home = env.HOME ?? homedir();
  // No shell reads a `.env` file, so nothing else expands its `~`.
  const named = env.SUPERAGENT_STATE_DIR?.replace(/^~(?=\/|$)/, () => home);
  return resolve(named ?? join(env.XDG_STATE_HOME ?? join(home, '.local', 'state'), 'superagent'));
}

/** The files of the wiring. The mirrors and Ticket directories beside them are the workspace's. */
export function stateFiles(
  stateDir: string,
): Record<'database' | 'temporal' | 'temporalPid' | 'log' | 'stopped' | 'hold', string> {
  return {
    database: join(stateDir, 'superagent.db'),
    temporal: join(stateDir, 'temporal.db'),
    temporalPid: join(stateDir, 'temporal.pid'),
    log: join(stateDir, 'serve.log'),
    stopped: join(stateDir, 'stopped'),
    hold: join(stateDir, 'backup.hold'),
  };
}
