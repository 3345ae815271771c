import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import * as clack from '@clack/prompts';
import { execa } from 'execa';
import { repositoryName } from '../../plugins/github/settings.js';
import { CHECKS, type Check } from '../../operations/doctor/checks.js';
import { lockHolder } from '../../process/lock.js';
import type { Changes } from './env-file.js';
import { answered, askSecret, askText, askYesNo } from './questions.js';

export interface Step {
  title: string;
  /** Nothing if the step is not wanted. `again` is set once its check has failed. */
  ask(env: NodeJS.ProcessEnv, again: boolean): Promise<Changes | undefined>;
  check: Check;
}

async function askCredentials(env: NodeJS.ProcessEnv): Promise<Changes> {
  const options = [
    { value: 'token', label: 'A token', hint: 'best on an account of its own' },
    { value: 'app', label: 'A GitHub App' },
    { value: 'cli', label: 'The login of the gh command' },
  ];
  const initialValue = env.GITHUB_APP_ID ? 'app' : 'token';
  const way = answered(await clack.select({ message: 'How does the agent sign in?', options, initialValue }));
  const none = { GITHUB_TOKEN: '', GITHUB_APP_ID: '', GITHUB_APP_PRIVATE_KEY: '' };
  if (way === 'cli') return none;
  if (way === 'token') {
    const message = 'A token: classic with the repo scope, or fine-grained as docs/github.md says';
    return { ...none, GITHUB_TOKEN: await askSecret({ message, current: env.GITHUB_TOKEN }) };
  }
  const id = await askText({ message: 'The App’s id', current: env.GITHUB_APP_ID });
  const kept = env.GITHUB_APP_PRIVATE_KEY;
  const message = `The path of its private key${kept ? ' (empty keeps the key that is set)' : ''}`;
  const path = await askText({ message, current: undefined, optional: !!kept });
  const key = path ? await readFile(path.replace(/^~(?=\/)/, env.HOME ?? '~'), 'utf8') : (kept ?? '');
  return { ...none, GITHUB_APP_ID: id, GITHUB_APP_PRIVATE_KEY: key.replaceAll('\r', '').trim() };
}

async function askGitHub(env: NodeJS.ProcessEnv): Promise<Changes> {
  const origin = await execa('git', ['remote', 'get-url', 'origin'], { reject: false });
  const here =
    origin.failed || origin.stdout.includes('durable-superagent') ? undefined : repositoryName(origin.stdout);
  const current = env.SUPERAGENT_REPOSITORY ?? here;
  const repository = await askText({ message: 'The repository to work in, as owner/name or its address', current });
  const message = 'Enterprise Server’s API, such as https://HOST/api/v3 (empty for github.com)';
  return {
    SUPERAGENT_REPOSITORY: repositoryName(repository),
    GITHUB_API_URL: await askText({ message, current: env.GITHUB_API_URL, optional: true }),
    ...(await askCredentials(env)),
  };
}

async function askAllowed(env: NodeJS.ProcessEnv): Promise<Changes> {
  const message = 'Who may ask for work? Logins, or teams as organisation/team';
  return { SUPERAGENT_ALLOWED: await askText({ message, current: env.SUPERAGENT_ALLOWED }) };
}

async function askModel(env: NodeJS.ProcessEnv): Promise<Changes> {
  const provider = 'The base URL of an OpenAI-compatible provider (empty for OpenAI)';
  const router = 'A cheaper model to route requests (empty for the same one)';
  return {
    OPENAI_BASE_URL: await askText({ message: provider, current: env.OPENAI_BASE_URL, optional: true }),
    OPENAI_API_KEY: await askSecret({ message: 'Its API key', current: env.OPENAI_API_KEY, optional: true }),
    SUPERAGENT_MODEL: await askText({ message: 'The model that does the work', current: env.SUPERAGENT_MODEL }),
    SUPERAGENT_ROUTER_MODEL: await askText({ message: router, current: env.SUPERAGENT_ROUTER_MODEL, optional: true }),
  };
}

async function askWebhooks({ GITHUB_WEBHOOK_SECRET: secret }: NodeJS.ProcessEnv): Promise<Changes | undefined> {
  if (!(await askYesNo('Also hear GitHub by webhook? It needs an address that GitHub can reach.', !!secret))) return;
  clack.log.info('Give GitHub the content type application/json, and GITHUB_WEBHOOK_SECRET from .env.');
  return { GITHUB_WEBHOOK_SECRET: secret ?? randomBytes(32).toString('hex') };
}

async function askFeishu(env: NodeJS.ProcessEnv): Promise<Changes | undefined> {
  if (!(await askYesNo('Also take requests in Feishu or Lark?', !!env.FEISHU_APP_ID))) return;
  const domain = 'Its API’s address (empty for Feishu; https://open.larksuite.com for Lark)';
  const people = 'Who may ask for work there? Open ids (ou_…)';
  return {
    FEISHU_APP_ID: await askText({ message: 'The app’s id', current: env.FEISHU_APP_ID }),
    FEISHU_APP_SECRET: await askSecret({ message: 'Its secret', current: env.FEISHU_APP_SECRET }),
    FEISHU_DOMAIN: await askText({ message: domain, current: env.FEISHU_DOMAIN, optional: true }),
    SUPERAGENT_FEISHU_ALLOWED: await askText({
      message: people,
      current: env.SUPERAGENT_FEISHU_ALLOWED,
      optional: true,
    }),
  };
}

async function askSandbox(_: NodeJS.ProcessEnv, again: boolean): Promise<Changes> {
  const question = 'Run without a sandbox? The model’s commands could then read all that you can, .env included.';
  return again && (await askYesNo(question, false)) ? { SUPERAGENT_SANDBOX: 'off' } : {};
}

/** An agent that is running cannot know of the new secret yet. */
const webhooks: Check = async (services, config) =>
  lockHolder(config.stateDir) ? 'They are heard from the next restart.' : CHECKS.webhooks(services, config);

export const STEPS: Step[] = [
  { title: 'GitHub', ask: askGitHub, check: CHECKS.github },
  { title: 'Allowed people', ask: askAllowed, check: CHECKS.allowed },
  { title: 'Model', ask: askModel, check: CHECKS.model },
  { title: 'Webhooks', ask: askWebhooks, check: webhooks },
  { title: 'Feishu', ask: askFeishu, check: CHECKS.feishu },
  { title: 'Sandbox', ask: askSandbox, check: CHECKS.sandbox },
  { title: 'Temporal', ask: async () => ({}), check: CHECKS.temporal },
];
