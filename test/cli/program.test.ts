import { expect, test } from '@jest/globals';
import type { Command } from 'commander';
import type { State } from '../../src/api/shapes.js';
import { summarizeHealth } from '../../src/cli/commands/status.js';
import { formatTable } from '../../src/cli/print.js';
import { createProgram } from '../../src/cli/program.js';

const withChildren = (command: Command): Command[] => [command, ...command.commands.flatMap(withChildren)];

test.each(withChildren(createProgram()).map((command) => [command.name(), command] as const))(
  'the help of %s has examples',
  (_, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => void (help += text) }).outputHelp();
    expect(help).toMatch(/Examples:\n {2}superagent \w+/);
  },
);

test.each([
  [{}, 'healthy'],
  [{ github: 'paused' }, 'healthy'],
  [{ model: 'error' }, 'error'],
  [{ runtime: 'paused', github: 'error' }, 'waiting for setup'],
  [{ runtime: 'paused', temporal: 'error' }, 'error'],
])('the health %j has the status %s', (states, status) => {
  const entries = Object.entries({ runtime: 'running', temporal: 'running', ...states });
  const health = Object.fromEntries(entries.map(([part, state]) => [part, { state }])) as State['health'];
  expect(summarizeHealth({ health })).toBe(status);
});

test('a title cannot steer the terminal or forge a row', () => {
  expect(formatTable([[1, 'a\u001B[2Jb\n2  forged']])).toBe('1  a [2Jb 2  forged');
});
