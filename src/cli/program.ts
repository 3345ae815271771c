import { createRequire } from 'node:module';
import { Command } from 'commander';
import { backup } from './commands/backup.js';
import { doctor } from './commands/doctor.js';
import { drain } from './commands/drain.js';
import { evaluate } from './commands/eval.js';
import { init } from './commands/init.js';
import { restart } from './commands/restart.js';
import { restore } from './commands/restore.js';
import { run } from './commands/run.js';
import { serve } from './commands/serve.js';
import { start } from './commands/start.js';
import { status } from './commands/status.js';
import { stop } from './commands/stop.js';
import { ticket } from './commands/ticket.js';
import { watchdog } from './commands/watchdog.js';
import { examples } from './examples.js';

/** Each imports its heavy parts inside its action, so that the light ones start quickly. */
const COMMANDS = [
  init,
  doctor,
  run,
  serve,
  start,
  stop,
  restart,
  status,
  ticket,
  evaluate,
  watchdog,
  drain,
  backup,
  restore,
];

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('../../package.json');
  const program = new Command('superagent').description(description).version(version).showHelpAfterError();
  for (const command of COMMANDS) program.addCommand(command().showHelpAfterError());
  return program.addHelpText(
    'after',
    examples({ init: 'set it up, step by step', serve: 'run it', 'help ticket': 'more on one command' }),
  );
}
