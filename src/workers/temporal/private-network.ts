import { messageOf } from '../../domain/errors.js';
import { runChild } from '../../workspace/child.js';
import { findProgram } from '../../workspace/programs.js';
import { BWRAP } from '../../workspace/sandbox/check.js';

/** The command prefix that runs a program in a network namespace of its own, or else a warning for the operator. */
export type PrivateNetwork = { prefix: string[]; warning?: undefined } | { prefix: []; warning: string };

const OWN_NETWORK = ['--dev-bind', '/', '/', '--unshare-net'];

/**
 * bubblewrap gives a plain user a user namespace unasked. Root takes one only where it must, as in a container:
 * in there it could no longer read other accounts' folders.
 */
const ATTEMPTS = [OWN_NETWORK, [...OWN_NETWORK, '--unshare-user']];

const NOT_LINUX =
  'Only on Linux are other accounts kept from the API and the embedded Temporal. Here, set SUPERAGENT_API_TOKEN, and use a machine that you do not share: a web page that finds one of Temporal’s inner ports can reach it too.';

async function findPrefix(env: NodeJS.ProcessEnv): Promise<string[]> {
  const bwrap = await findProgram(BWRAP, env);
  if (!bwrap) throw new Error('bubblewrap is not installed');
  let reason = '';
  for (const options of ATTEMPTS) {
    const trial = await runChild(bwrap, [...options, '/bin/sh', '-c', ':'], { env: {}, cwd: '/', timeoutMs: 30_000 });
    if (trial.ok) return [bwrap, ...options];
    reason = trial.stderr.trim();
  }
  throw new Error(reason || `${bwrap} fails`);
}

/** The embedded server listens on seven ports, none with a login, and has no option to close them. */
export async function findPrivateNetwork(env: NodeJS.ProcessEnv): Promise<PrivateNetwork> {
  if (process.platform !== 'linux') return { prefix: [], warning: NOT_LINUX };
  try {
    return { prefix: await findPrefix(env) };
  } catch (error) {
    const warning = `The embedded Temporal has no network of its own (${messageOf(error)}), so other accounts on this machine, and a web page that finds one of its inner ports, can reach it. Make the sandbox work (docs/sandbox.md), and restart.`;
    return { prefix: [], warning };
  }
}
