import * as clack from '@clack/prompts';
import type { Services } from '../../agent/services.js';
import { messageOf, PermanentError } from '../../domain/errors.js';
import { ignoredVariables } from '../../store/seeded.js';
import { loadConfig } from '../../process/config.js';
import { ENV_FILE, whyNotRead } from '../../process/env-file.js';
import { readEnvironment, secretsOf } from '../../process/environment.js';
import { inspect, NO_DATABASE } from '../../operations/doctor/inspect.js';
import { lockHolder } from '../../process/lock.js';
import { urlOf } from '../../process/ports.js';
import { saveEnvFile, type Changes } from './env-file.js';
import { askYesNo } from './questions.js';
import { STEPS, type Step } from './steps.js';

function changed(env: NodeJS.ProcessEnv, changes: Changes): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries({ ...env, ...changes }).filter(([, value]) => value));
}

/** Checks the answers alone: with no database, no saved setting can stand in for them. */
async function passes({ title, check }: Step, env: NodeJS.ProcessEnv): Promise<boolean> {
  const spinner = clack.spinner();
  spinner.start(`${title}: checking`);
  try {
    const config = { ...loadConfig(env), database: NO_DATABASE };
    spinner.stop(`${title}: ${await inspect(config, (services) => check(services, config))}`);
    return true;
  } catch (error) {
    spinner.error(`${title}: ${secretsOf(env).mask(messageOf(error))}`);
    return false;
  }
}

function save(changes: Changes): void {
  saveEnvFile(ENV_FILE, changes);
  for (const [name, value] of Object.entries(changes)) {
    if (process.env[name] && process.env[name] !== value)
      clack.log.warn(`${name} is also set in this shell, which wins over ${ENV_FILE}. Unset it there.`);
  }
}

/** Asks until the step's check passes, or the person goes on without. Gives the variables as they then are. */
async function take(step: Step, env: NodeJS.ProcessEnv): Promise<{ env: NodeJS.ProcessEnv; passed: boolean }> {
  for (let [draft, again] = [env, false]; ; again = true) {
    const changes = await step.ask(draft, again).catch((error: unknown) => {
      if (error instanceof PermanentError) throw error;
      clack.log.error(messageOf(error));
      return null;
    });
    if (changes === null) continue;
    if (!changes) return { env, passed: true };
    draft = changed(env, changes);
    if (await passes(step, draft)) {
      save(changes);
      return { env: draft, passed: true };
    }
    if (!(await askYesNo('Try this step again?', true))) return { env, passed: false };
  }
}

async function firstComment({ store, forge, env }: Services): Promise<string> {
  for (const sentence of await ignoredVariables(store, env)) clack.log.warn(sentence);
  const { login } = await forge.account();
  return `@${login.replace(/\[bot\]$/, '')} find one typo in the README and fix it`;
}

export async function guide(): Promise<void> {
  if (whyNotRead()) throw new PermanentError(`init would write your keys into that file. Run it in another folder.`);
  clack.intro('superagent init');
  let env = readEnvironment();
  const left: string[] = [];
  for (const step of STEPS) {
    const taken = await take(step, env);
    env = taken.env;
    if (!taken.passed) left.push(step.title);
  }
  if (left.length)
    throw new PermanentError(`Still to do: ${left.join(', ')}. The rest is in ${ENV_FILE}; run init again.`);

  const config = loadConfig(env);
  const command = lockHolder(config.stateDir) ? 'superagent restart' : 'superagent start';
  const comment = await inspect(config, firstComment);
  const lines = [
    `1. Run \`${command}\` in this folder (from a clone: \`npm start\`).`,
    `2. Comment on an issue of ${env.SUPERAGENT_REPOSITORY}:`,
    '',
    `   ${comment}`,
  ];
  clack.note(lines.join('\n'), `Saved in ${ENV_FILE}`);
  clack.outro(`Watch it work at ${urlOf(config.api)}`);
}
