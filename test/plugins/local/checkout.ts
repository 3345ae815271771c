import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=User', '-c', 'user.email=user@example.com', '-c', 'commit.gpgSign=false'];
  return execFileSync('git', ['--no-optional-locks', ...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' });
}

/** A user's repository with two commits. */
export function makeCheckout(folder, files = {}) {
  mkdirSync(folder, { recursive: true });
  git(folder, 'init', '--quiet', '--initial-branch=main');
  for (const heading of ['# Draft\n', '# Prcing\n']) {
    for (const [name, text] of Object.entries({ 'pricing.md': heading, ...files }))
      writeFileSync(join(folder, name), text);
    git(folder, 'add', '--force', '.');
    git(folder, 'commit', '--quiet', '-m', heading);
  }
  return folder;
}
