import { execFileSync } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach } from '@jest/globals';
import { Secrets } from '../../src/domain/text/secrets.js';
import { describeHost } from '../../src/workers/services.js';
import { removeTree } from '../../src/workspace/folders.js';
import { createWorkspaces } from '../../src/workspace/workspaces.js';
import { BLOCKS } from '../support/store.js';

export const SECRET = 'secret-0f9e8d7c6b5a';
export const never = new AbortController().signal;
setMaxListeners(0, never);
const silent = { debug() {}, info() {}, warn() {}, error() {} };

const PERSON = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Person',
  GIT_AUTHOR_EMAIL: 'person@example.com',
  GIT_COMMITTER_NAME: 'Person',
  GIT_COMMITTER_EMAIL: 'person@example.com',
};

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: PERSON, stdio: 'pipe' }).toString().trim();

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});
export const afterTest = (cleanup) => cleanups.push(cleanup);

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'workspace-test-'));
  afterTest(() => removeTree(folder));
  return folder;
}

export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterTest(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { server, port, url: `http://127.0.0.1:${port}` };
}

export async function until(condition) {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Still false: ${condition}`);
  }
}

/** A `sleep` whose command line no other process has. */
export const uniqueSleep = () => `sleep 100.${Math.floor(Math.random() * 1e9)}`;

export function isRunning(command) {
  return readdirSync('/proc').some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').includes(command);
    } catch {
      return false;
    }
  });
}

export function makeSpec(ticket, settings = {}) {
  return {
    ticket,
    name: `task-${ticket}`,
    repository: 'acme/widgets',
    author: { login: 'agent', email: 'agent@example.com' },
    variables: { DSH_SUPERAGENT_GITHUB_NUMBER: '7' },
    settings: BLOCKS.executor.parse(settings),
  };
}

/** A bare repository, a person's clone of it, and the workspaces of a host. */
export class Site {
  root = temporaryFolder();
  bare = join(this.root, 'widgets.git');
  clone = join(this.root, 'clone');
  /** What the operator was offered to allow, as `[ticket, entry]`. */
  refused = [];
  #jobs = 0;

  constructor({ sandbox = 'required', env = {}, files = { 'a.md': 'A\n' }, branch = 'main', state = 'state' } = {}) {
    git(this.root, 'init', '--bare', '-b', branch, this.bare);
    git(this.root, 'init', '-b', branch, this.clone);
    git(this.clone, 'remote', 'add', 'origin', this.bare);
    this.remote = { repository: 'acme/widgets', url: this.bare, defaultBranch: branch, pullRefs: 'refs/pull/*/head' };
    if (files) this.commit(branch, files);
    this.secrets = new Secrets();
    this.secrets.add(SECRET);
    const { PATH, HOME, XDG_CACHE_HOME, SUPERAGENT_BWRAP } = process.env;
    this.env = { PATH, HOME, XDG_CACHE_HOME, SUPERAGENT_BWRAP, ...env };
    this.boot({ sandbox, stateDir: join(this.root, state) });
  }

  /** Starts the host's side anew, as a new worker does. */
  boot({ sandbox = this.sandbox, stateDir = this.stateDir } = {}) {
    Object.assign(this, { sandbox, stateDir });
    const onRefusedHost = async (...refusal) => void this.refused.push(refusal);
    const workspaces = createWorkspaces({
      ...describeHost({ stateDir, sandbox, env: this.env, secrets: this.secrets }, silent),
      onRefusedHost,
    });
    afterTest(() => workspaces.close());
    this.workspaces = workspaces;
  }

  /** Commits as a person, on top of the remote's `branch` or else its default one. */
  commit(branch, files) {
    const start = this.head(branch) ?? this.head(this.remote.defaultBranch);
    if (start) {
      git(this.clone, 'fetch', 'origin');
      git(this.clone, 'checkout', '--detach', start);
    }
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.clone, path)), { recursive: true });
      writeFileSync(join(this.clone, path), content);
    }
    git(this.clone, 'add', '-A');
    git(this.clone, 'commit', '-m', `Change ${Object.keys(files)[0]}`);
    git(this.clone, 'push', 'origin', `HEAD:refs/heads/${branch}`);
    return this.head(branch);
  }

  head(branch) {
    return git(this.bare, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) || undefined;
  }

  files(branch) {
    return git(this.bare, 'ls-tree', '-r', '--name-only', `refs/heads/${branch}`).split('\n');
  }

  /** A Ticket's workspace, with shorthands that run a command to its end. */
  open(settings = {}, ticket = 1) {
    const workspace = this.workspaces.of(makeSpec(ticket, settings));
    afterTest(() => workspace.killAll());
    const run = async (command) => {
      const id = `${++this.#jobs}-0`;
      await workspace.startJob(id, command);
      return workspace.awaitJob(id, 100_000, never);
    };
    const output = async (command) => (await run(command)).output.trim();
    const must = async (command) => {
      const job = await run(command);
      if (job.exitCode !== 0) throw new Error(`${command}: ${job.output}`);
      return job.output.trim();
    };
    const make = (checkout = {}, signal = never) =>
      workspace.prepare({ remote: this.remote, branch: `agent/task-${ticket}`, ...checkout }, signal);
    return { ...workspace, run, output, must, make };
  }

  async prepared(settings = {}, ticket = 1, checkout = {}) {
    const workspace = this.open(settings, ticket);
    await workspace.make(checkout);
    return workspace;
  }
}
