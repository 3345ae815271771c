import { Command } from 'commander';
import { PermanentError } from '../../domain/errors.js';
import { examples } from '../examples.js';

export function init(): Command {
  return new Command('init')
    .description('set the agent up step by step, check each step, and write .env')
    .addHelpText('after', examples({ init: 'safe to run again: it offers what is set, and keeps the rest of .env' }))
    .action(async () => {
      if (!process.stdin.isTTY)
        throw new PermanentError(
          'init asks questions, and needs a terminal. Without one, write .env as SETUP.md says.',
        );
      const { guide } = await import('../init/guide.js');
      await guide();
    });
}
