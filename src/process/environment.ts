import { homedir } from 'node:os';
import { unescape } from 'node:querystring';
import { PermanentError } from '../domain/errors.js';
import { Secrets } from '../domain/text/secrets.js';
import { PLUGINS } from '../plugins/list.js';
import { ENV_FILE, readEnvFile } from './env-file.js';
import { declaredVariables } from './plugins.js';

/** A `.env` may serve other programs too, so only the product's own variables are checked. */
function isProductVariable(name: string): boolean {
  const prefixes = ['superagent', 'temporal', ...PLUGINS.map((plugin) => plugin.name)];
  return name === 'DATABASE_URL' || prefixes.some((prefix) => name.startsWith(`${prefix.toUpperCase()}_`));
}

const PATH_VARIABLE =
  /^(SUPERAGENT_(STATE_DIR|TEMPORAL|BWRAP|SIGNING_KEY)|XDG_(STATE|CACHE)_HOME|TEMPORAL_\w+_PATH|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|GIT_SSL_CA(INFO|PATH)|NODE_EXTRA_CA_CERTS)$/;

/** Why a variable would be misread. The message never repeats the value, which could be a secret. */
function findProblem(name: string, value: string, isFromFile: boolean): string | undefined {
  const isPath = PATH_VARIABLE.test(name);
  // Node puts this character in the place of bytes that are not UTF-8.
  if (value.includes('\uFFFD') && (isPath || isProductVariable(name)))
    return `${name} is not UTF-8 text. ${isFromFile ? `Save ${ENV_FILE} again as` : 'Set it again in'} UTF-8.`;
  // A shell has expanded what it exports, but systemd and Docker pass a file's lines on as they are.
  const unexpanded = isFromFile ? /\$[{(a-z_]|^~[^/]/i : /\$\{|^\$/;
  if (isPath && unexpanded.test(value))
    return `${name} refers to a variable or a user's home, and nothing expands that here. Write the path in full, or begin it with ~/.`;
  return undefined;
}

/** `docker run --env-file` leaves the quotes of a `.env` in its values. */
function stripQuotes(name: string, value: string | undefined): string | undefined {
  return isProductVariable(name) ? value?.replace(/^(["'])(.*)\1$/, '$2').trim() : value;
}

/** The process's variables over those of the file, trimmed. An empty one counts as unset. */
export function readEnvironment(file = ENV_FILE, own: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  const problems: string[] = [];
  const written = readEnvFile(file);
  for (const name of Object.keys({ ...own, ...written })) {
    const exported = stripQuotes(name, own[name]?.trim());
    const value = exported || written[name]?.trim();
    if (!value) continue;
    const problem = findProblem(name, value, !exported);
    if (problem) problems.push(problem);
    env[name] = PATH_VARIABLE.test(name) ? value.replace(/^~(?=\/|$)/, () => own.HOME ?? homedir()) : value;
  }
  if (problems.length) throw new PermanentError(problems.join('\n'));
  return env;
}

const PROXY_VARIABLE = /^(HTTPS?|ALL)_PROXY$/i;

/** Whether a plug-in declares a variable secret, or it is named like a credential of the product or of such a service. */
export function isSecretVariable(name: string): boolean {
  const declared = Object.entries(declaredVariables()).flatMap(([known, { secret }]) => (secret ? known : []));
  const isOurs = isProductVariable(name) || declared.some((known) => name.startsWith(`${known.split('_')[0]}_`));
  return declared.includes(name) || (isOurs && /(TOKEN|SECRET|KEY|KEY_DATA)$/.test(name));
}

export function collectSecrets(env: NodeJS.ProcessEnv): Secrets {
  const secrets = new Secrets();
  for (const [name, value = ''] of Object.entries(env)) {
    if (isSecretVariable(name)) secrets.add(value);
    if (!(isProductVariable(name) || PROXY_VARIABLE.test(name)) || !URL.canParse(value)) continue;
    const { username, password } = new URL(value);
    if (!password) continue;
    secrets.add(`${username}:${password}`);
    // In `postgres:postgres` the password is an ordinary word, and masking it would damage ordinary text.
    if (password !== username) [password, unescape(password)].forEach((form) => secrets.add(form));
  }
  return secrets;
}
