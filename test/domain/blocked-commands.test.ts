import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findBlockedCommand } from '../../src/domain/executor/blocked-commands.js';

const BLOCKED = ['docker', 'npm publish', 'git push --force'];

test.each([
  'docker ps',
  '/usr/bin/docker ps',
  'ls && docker ps | head',
  'ls\n"docker" ps',
  'A=1 sudo -u root timeout 5 docker ps',
  'if docker ps; then ls; fi',
  'echo $(docker ps)',
  'echo "`docker ps`"',
  `bash -lc 'cd x; docker ps'`,
  'eval "docker ps"',
  '2>&1 > log docker ps',
  'npm --prefix lib \\\n publish',
  'git -C x push origin --force',
  'cat <<EOF\ntext\nEOF\ndocker ps',
])('%j is blocked', (script) => {
  expect(BLOCKED).toContain(findBlockedCommand(script, BLOCKED));
});

test.each([
  'echo docker',
  'cat docker/Dockerfile > docker',
  'docker-compose-lint',
  'command -v docker',
  'git commit -m "use it; docker ps"',
  "ls # then; docker ps, isn't it",
  "cat > run.sh <<'EOF'\ndocker ps\nEOF",
  'npm run publish',
  'git push origin',
])('%j is not blocked', (script) => {
  expect(findBlockedCommand(script, BLOCKED)).toBeUndefined();
});

test('quoted text is never a command, and nothing after a blocked command hides it', () => {
  const text = fc
    .array(fc.constantFrom('docker', ' ', ';', '\n', '"', '$(', ')', '`', '\\', '#', '|'))
    .map((services) => services.join(''));
  fc.assert(
    fc.property(text, (words) => {
      expect(findBlockedCommand(`echo '${words}'`, BLOCKED)).toBeUndefined();
      expect(findBlockedCommand(`docker ps; ${words}`, BLOCKED)).toBe('docker');
    }),
    { seed: 1 },
  );
});

test('a very long command is read to its end', () => {
  expect(findBlockedCommand(`echo ${'x'.repeat(1e6)} "${'y '.repeat(5e5)}"; docker ps`, BLOCKED)).toBe('docker');
});

test.each(['eval ', 'sudo ', 'cat <<a\n', '"$('])('a command after ten thousand times %j is still seen', (unit) => {
  expect(findBlockedCommand(`${unit.repeat(10_000)}\ndocker ps`, ['docker'])).toBe('docker');
});
