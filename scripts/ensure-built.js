// What `npm start` and `npm test` do first: install if the lock file has changed, and build if a source has.
// It runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const isStale = (made, sources) => sources.some((source) => changedAt(source) > changedAt(made));

function npm(...args) {
  const { status } = spawnSync('npm', args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

// An installed package comes built, and without its sources.
if (existsSync('src')) {
  const installed = 'node_modules/.package-lock.json';
  // `npm install` builds too, through `prepare`.
  if (isStale(installed, ['package-lock.json'])) npm('install', '--include=dev', '--no-audit', '--no-fund');
  const sources = [installed, 'tsconfig.json', ...['src', 'panel'].flatMap(within)];
  if (isStale('dist/.built', sources)) npm('run', 'build');
}
