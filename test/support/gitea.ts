// A real Gitea on loopback: a forge that nobody here wrote, whose API is near GitHub's.
import { mkdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { findProgram } from '../../src/workspace/programs.js';
import { freePorts } from './processes.js';
import { until } from './until.js';

const PASSWORD = 'only-for-a-test';

const settings = (root: string, port: number) => `RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${root}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${join(root, 'gitea.db')}
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/**
 * Starts Gitea in `root`, with the private repository acme/widgets, its owner octocat, and my-agent who can write.
 * It begins with `content`: some files, or the path of a local repository, whose history it takes.
 * `env` holds the variables that point the product at it, and `as(login)` calls its API as that account.
 */
export async function startGitea(root: string, content: Record<string, string> | string) {
  const program = await findProgram(
    { name: 'gitea', variable: 'SUPERAGENT_TEST_GITEA', condaPackage: 'gitea' },
    process.env,
  );
  if (!program)
    throw new Error('This test needs gitea: put it or micromamba on PATH, or name it in SUPERAGENT_TEST_GITEA.');
  mkdirSync(root, { recursive: true });
  const config = join(root, 'app.ini');
  const options = {
    cwd: root,
    env: { HOME: root, GITEA_WORK_DIR: root, GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: 'true' },
  };
  const [port = 0] = await freePorts(1);
  writeFileSync(config, settings(root, port));
  await execa(program, ['-c', config, 'migrate'], options);
  await execa(
    program,
    [
      '-c',
      config,
      'admin',
      'user',
      'create',
      '--admin',
      '--username',
      'octocat',
      '--password',
      PASSWORD,
      '--email',
      'octocat@example.com',
    ],
    options,
  );

  const server = execa(program, ['-c', config, 'web'], { ...options, reject: false, all: true });
  const close = async () => {
    server.kill('SIGKILL');
    await server;
  };
  const url = `http://127.0.0.1:${port}`;
  const as =
    (login: string) =>
    async (method: string, path: string, body?: object): Promise<any> => {
      const headers = { authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`, 'content-type': 'application/json' };
      const response = await fetch(`${url}/api/v1${path}`, {
        method,
        headers,
        ...(body && { body: JSON.stringify(body) }),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
      return text && JSON.parse(text);
    };

  try {
    const octocat = as('octocat');
    while (!(await octocat('GET', '/version').catch(() => {}))) {
      if (server.exitCode !== null) throw new Error(`Gitea did not start: ${(await server).all}`);
      await setTimeout(100);
    }
    await octocat('POST', '/admin/users', {
      username: 'my-agent',
      email: 'my-agent@example.com',
      password: PASSWORD,
      must_change_password: false,
    });
    await octocat('POST', '/orgs', { username: 'acme' });
    await octocat('POST', '/orgs/acme/repos', {
      name: 'widgets',
      private: true,
      auto_init: typeof content !== 'string',
      default_branch: 'main',
    });
    await octocat('PUT', '/repos/acme/widgets/collaborators/my-agent', { permission: 'write' });
    const commit = (branch: string, added: Record<string, string>, from = branch) => {
      const changes = Object.entries(added).map(([path, text]) => ({
        operation: 'create',
        path,
        content: Buffer.from(text).toString('base64'),
      }));
      return octocat('POST', '/repos/acme/widgets/contents', { branch: from, new_branch: branch, files: changes });
    };
    if (typeof content === 'string') {
      const remote = `http://octocat:${PASSWORD}@127.0.0.1:${port}/acme/widgets.git`;
      await execa('git', ['-c', 'credential.helper=', 'push', '--no-verify', remote, 'HEAD:refs/heads/main'], {
        cwd: content,
      });
      // Gitea takes a push in after it has answered.
      await until('Gitea has the history', async () => !(await octocat('GET', '/repos/acme/widgets')).empty, 60);
    } else await commit('main', content);
    const { sha1: token } = await as('my-agent')('POST', '/users/my-agent/tokens', { name: 'agent', scopes: ['all'] });
    return { url, env: { GITHUB_API_URL: `${url}/api/v1`, GITHUB_TOKEN: token as string }, as, commit, close };
  } catch (error) {
    await close();
    throw error;
  }
}
