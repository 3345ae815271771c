import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { execa } from 'execa';
import { repositoryName } from '../../domain/settings/values.js';
import type { Changes, InitStep, Prompts } from '../../ports/plugin-setup.js';

async function askCredentials(ask: Prompts, env: Partial<Changes>): Promise<Changes> {
  const options = [
    { value: 'token', label: 'A token', hint: 'best on an account of its own' },
    { value: 'app', label: 'A GitHub App' },
    { value: 'cli', label: 'The login of the gh command' },
  ];
  const way = await ask.choice('How does the agent sign in?', options, env.GITHUB_APP_ID ? 'app' : 'token');
  const none = { GITHUB_TOKEN: '', GITHUB_APP_ID: '', GITHUB_APP_PRIVATE_KEY: '' };
  if (way === 'cli') return none;
  if (way === 'token') {
    const message = 'A token: classic with the repo scope, or fine-grained as docs/github.md says';
    return { ...none, GITHUB_TOKEN: await ask.secret({ message, current: env.GITHUB_TOKEN }) };
  }
  const id = await ask.text({ message: 'The App’s id', current: env.GITHUB_APP_ID });
  const kept = env.GITHUB_APP_PRIVATE_KEY;
  const message = `The path of its private key${kept ? ' (empty keeps the key that is set)' : ''}`;
  const path = await ask.text({ message, current: undefined, optional: !!kept });
  const key = path ? await readFile(path.replace(/^~(?=\/)/, env.HOME ?? '~'), 'utf8') : (kept ?? '');
  return { ...none, GITHUB_APP_ID: id, GITHUB_APP_PRIVATE_KEY: key.replaceAll('\r', '').trim() };
}

async function askRepository(ask: Prompts, env: Partial<Changes>): Promise<Changes> {
  const origin = await execa('git', ['remote', 'get-url', 'origin'], { reject: false });
  const here =
    origin.failed || origin.stdout.includes('durable-superagent') ? undefined : repositoryName(origin.stdout);
  const current = env.SUPERAGENT_REPOSITORY ?? here;
  const repository = await ask.text({ message: 'The repository to work in, as owner/name or its address', current });
  const message = 'Enterprise Server’s API, such as https://HOST/api/v3 (empty for github.com)';
  return {
    SUPERAGENT_REPOSITORY: repositoryName(repository),
    GITHUB_API_URL: await ask.text({ message, current: env.GITHUB_API_URL, optional: true }),
    ...(await askCredentials(ask, env)),
  };
}

async function askAllowed(ask: Prompts, env: Partial<Changes>): Promise<Changes> {
  const message = 'Who may ask for work? Logins, or teams as organisation/team';
  return { SUPERAGENT_ALLOWED: await ask.text({ message, current: env.SUPERAGENT_ALLOWED }) };
}

async function askWebhooks(ask: Prompts, env: Partial<Changes>): Promise<Changes | undefined> {
  const secret = env.GITHUB_WEBHOOK_SECRET;
  if (!(await ask.yesNo('Also hear GitHub by webhook? It needs an address that GitHub can reach.', !!secret))) return;
  ask.say('Give GitHub the content type application/json, and GITHUB_WEBHOOK_SECRET from .env.');
  return { GITHUB_WEBHOOK_SECRET: secret ?? randomBytes(32).toString('hex') };
}

export const INIT_STEPS: InitStep[] = [
  { title: 'GitHub', check: 'github', ask: askRepository },
  { title: 'Allowed people', check: 'allowed', ask: askAllowed },
  { title: 'Webhooks', check: 'webhooks', ask: askWebhooks, optional: true },
];
