import { PermanentError } from '../../domain/errors.js';
import { createCommand } from '../command.js';

export const init = createCommand('init', {
  init: 'safe to run again: it offers what is set, and keeps the rest of .env',
})
  .description('set the agent up step by step, check each step, and write .env')
  .action(async () => {
    if (!process.stdin.isTTY)
      throw new PermanentError('init asks questions, and needs a terminal. Without one, write .env as SETUP.md says.');
    const { guide } = await import('../init/guide.js');
    await guide();
  });
