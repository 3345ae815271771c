// The built product between a real Gitea and a real model, with no stand-in.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { startGitea } from '../test/support/gitea.js';
import { whole } from '../test/support/options.js';
import { Product } from '../test/support/product.js';
import { CONTEXT_TOKENS, startModelServer } from './model-server.js';
import { faultsIn } from './verdict.js';
import { watch } from './watch.js';
import { MODEL, QUANTIZATION } from './weights.js';

const PROJECT = fileURLToPath(new URL('..', import.meta.url));
const ISSUE = { title: 'Log files show up in git status', body: 'They should be ignored.' };

const options = new Command('npm run trial --')
  .description('Asks the built product for a small change, on a real Gitea and with a real open model.')
  .option('--request <text>', 'what to ask for', 'add the line `*.log` to .gitignore, and open a pull request.')
  .option('--minutes <number>', 'how long the product may take', whole, 30)
  .option('--threads <number>', 'for the model (default: one for each core)', whole)
  .option('--keep', 'keep the folder with the logs')
  .parse()
  .opts();

const root = mkdtempSync(join(tmpdir(), 'superagent-trial-'));
const started: { close(): Promise<unknown> }[] = [];

async function closeAll(): Promise<void> {
  for (const part of started.splice(0).reverse()) await part.close();
  if (options.keep) console.log(`The logs are in ${root}.`);
  else rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
// The product runs in a process group of its own, which Ctrl-C does not reach.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void closeAll().then(() => process.exit(1)));

try {
  const model = await startModelServer(join(root, 'ollama'), options.threads);
  started.push(model);
  const gitea = await startGitea(join(root, 'gitea'), PROJECT);
  started.push(gitea);
  const { version } = await gitea.as('octocat')('GET', '/version');
  console.log(`Gitea ${version} at ${gitea.url}; Ollama ${model.version} with ${MODEL} (${QUANTIZATION}).`);

  const product = await new Product().install(join(root, 'product'), {
    ...gitea.env,
    ...model.env,
    SUPERAGENT_REPOSITORY: 'acme/widgets',
    SUPERAGENT_ALLOWED: 'octocat',
  });
  started.push(product);
  await product.start();
  // What a small model on a CPU needs. Every cap keeps its default.
  await product.configure('executor', { contextTokens: CONTEXT_TOKENS, vision: false });
  await product.configure('eval', { timeoutSeconds: 900 });
  console.log(`The panel is at ${product.url}.\n`);

  const octocat = (method: string, path: string, body?: object): Promise<any> =>
    gitea.as('octocat')(method, `/repos/acme/widgets/${path}`, body);
  const issue = await octocat('POST', 'issues', ISSUE);
  const request = `@my-agent ${options.request}`;
  await octocat('POST', `issues/${issue.number}/comments`, { body: request });
  console.log(`octocat, on #${issue.number} "${ISSUE.title}": ${request}`);

  const readComments = async (): Promise<string[]> =>
    (await octocat('GET', `issues/${issue.number}/comments`))
      .filter(({ user }: any) => user.login === 'my-agent')
      .map(({ body }: any) => body);
  const watched = await watch(product, options.minutes);
  const [comments, pulls] = [await readComments(), await octocat('GET', 'pulls?state=all')];
  for (const comment of comments) console.log(`\nmy-agent, on #${issue.number}:\n${comment.replace(/^/gm, '  ')}`);
  for (const { number, title } of pulls) {
    const files = (await octocat('GET', `pulls/${number}/files`)).map(
      ({ filename, additions, deletions }: any) => `${filename} +${additions} -${deletions}`,
    );
    console.log(`\nPull request #${number}, "${title}": ${files.join(', ')}`);
  }
  if (!pulls.length) console.log('\nNo pull request was opened.');

  const crashed = !product.isRunning;
  const faults = faultsIn({ ...watched, crashed, comments, pulls: pulls.map(({ html_url }: any) => html_url) });
  if (crashed) console.log(`\nThe end of the product's log:\n${product.log.slice(-3000)}`);
  console.log(
    faults.length
      ? `\nThe product was wrong.\n${faults.join('\n')}`
      : '\nThe product was right: no crash, no loop, and one closing comment that agrees with Gitea.',
  );
  process.exitCode = faults.length ? 1 : 0;
} finally {
  await closeAll();
}
