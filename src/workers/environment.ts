import { existsSync, readFileSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { parse } from 'dotenv';
import { Refusal } from '../domain/failure.js';
import { Secrets } from '../domain/secrets.js';

export const ENV_FILE = '.env';

/** The variables of a `.env` file, or none if there is no such file. */
export function readEnvFile(file: string): Record<string, string> {
  if (!existsSync(file)) return {};
  const text = readFileSync(file, 'utf8');
  if (text.includes('\0')) throw new Refusal(`${file} is not UTF-8 text; it may be UTF-16. Save it again as UTF-8.`);
  return parse(text);
}

/** The process's variables over those of the file, trimmed. An empty one counts as unset. */
export function readEnvironment(file = ENV_FILE, own: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const entries = [...Object.entries(readEnvFile(file)), ...Object.entries(own)];
  return Object.fromEntries(entries.map(([name, value]) => [name, value?.trim()]).filter(([, value]) => value));
}

const SECRET_VARIABLE = /^(GITHUB|GH|OPENAI|FEISHU|TEMPORAL|SUPERAGENT)_(\w+_)?(TOKEN|SECRET|KEY|KEY_DATA)$/;
const ADDRESS_VARIABLE = /^(DATABASE_URL|HTTPS?_PROXY|ALL_PROXY|OPENAI_BASE_URL)$/i;

export function secretsOf(env: NodeJS.ProcessEnv): Secrets {
  const secrets = new Secrets();
  for (const [name, value = ''] of Object.entries(env)) {
    if (SECRET_VARIABLE.test(name)) secrets.add(value);
    if (!ADDRESS_VARIABLE.test(name) || !URL.canParse(value)) continue;
    const { username, password } = new URL(value);
    if (!password) continue;
    secrets.add(`${username}:${password}`);
    // In `postgres:postgres` the password is an ordinary word, and masking it would damage ordinary text.
    if (password !== username) [password, unescape(password)].forEach((form) => secrets.add(form));
  }
  return secrets;
}
