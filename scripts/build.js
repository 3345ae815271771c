// Builds dist/: the program, the workflow bundle and the panel.
import { existsSync } from 'node:fs';
import { chmod, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { execa } from 'execa';

const run = execa({ preferLocal: true, stdio: 'inherit' });

async function program() {
  await run`tsc`;
  await chmod('dist/cli/main.js', 0o755);
  const workflowsPath = resolve('dist/workflows/index.js');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  await writeFile('dist/workflow-bundle.js', code);
}

async function panel() {
  if (existsSync('panel')) await run`vite build panel --outDir ${resolve('dist/panel')} --emptyOutDir --logLevel warn`;
}

await rm('dist', { recursive: true, force: true });
await Promise.all([program(), panel()]);
await writeFile('dist/.built', '');
