import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { messageOf } from '../../domain/errors.js';
import type { SetupProblem } from '../../domain/operations/health.js';
import { runChild } from '../child.js';
import { findProgram } from '../programs.js';
import { bwrapArguments, systemPaths } from './bwrap-arguments.js';

export const BWRAP = { name: 'bwrap', variable: 'SUPERAGENT_BWRAP', condaPackage: 'bubblewrap' };
const OR_OFF = 'Or set SUPERAGENT_SANDBOX=off, which lets commands do all that your account can.';

const CURES = {
  sandboxUnsupported: 'The sandbox needs Linux. Run the agent in a Linux virtual machine or container.',
  sandboxMissing:
    'The sandbox needs bubblewrap. Install it (`sudo apt-get install bubblewrap`, `sudo dnf install bubblewrap`), or name it in SUPERAGENT_BWRAP.',
  sandboxAppArmor:
    'AppArmor keeps bubblewrap from making user namespaces, as on Ubuntu 24.04. Give bwrap a profile with `userns,` (see docs/sandbox.md), or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  sandboxContainer:
    'This container may not make namespaces. In Docker, add `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`. In Kubernetes, set `hostUsers: false`, `procMount: Unmasked`, and Unconfined seccomp and AppArmor profiles. An Ubuntu 24.04 host also needs `sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  sandboxNamespaces:
    'bubblewrap cannot make its namespaces. Allow them with `sudo sysctl user.max_user_namespaces=15000`, and on older Debian `kernel.unprivileged_userns_clone=1`.',
};

type System = { container: boolean; appArmorRestricts: boolean };

/** The problem on a system where bubblewrap is there and fails. */
export function namespaceProblem(system: System, reason: string): SetupProblem {
  if (system.container) return problem('sandboxContainer', reason);
  return problem(system.appArmorRestricts ? 'sandboxAppArmor' : 'sandboxNamespaces', reason);
}

function problem(code: keyof typeof CURES, reason = ''): SetupProblem {
  const detail = [CURES[code], OR_OFF, reason && `(${reason})`].filter(Boolean).join(' ');
  return { place: 'sandbox', code, values: reason ? { reason } : {}, detail };
}

/** Finds bubblewrap and proves that it works. Only success is remembered, so that a cure needs no restart. */
export class Bubblewrap {
  #found: Promise<string | SetupProblem> | undefined;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** Its path, or what keeps it from working. */
  async find(): Promise<string | SetupProblem> {
    const found = await (this.#found ??= probe(this.env).catch((error) => problem('sandboxMissing', messageOf(error))));
    if (typeof found !== 'string') this.#found = undefined;
    return found;
  }
}

async function probe(env: NodeJS.ProcessEnv): Promise<string | SetupProblem> {
  if (process.platform !== 'linux') return problem('sandboxUnsupported');
  const bwrap = await findProgram(BWRAP, env);
  if (!bwrap) return problem('sandboxMissing');
  const policy = bwrapArguments({ readable: systemPaths(), writable: {}, hidden: [] });
  const trial = await runChild(bwrap, [...policy, process.execPath, '--version'], { env: {}, timeoutMs: 30_000 });
  if (trial.ok) return bwrap;
  const restriction = await readFile('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8').catch(() => '');
  const container = ['/.dockerenv', '/run/.containerenv'].some(existsSync) || Boolean(env.KUBERNETES_SERVICE_HOST);
  return namespaceProblem({ container, appArmorRestricts: restriction.trim() === '1' }, trial.stderr.trim());
}
