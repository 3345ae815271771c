import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { examples } from '../examples.js';
import { table } from '../print.js';

export function backup(): Command {
  return new Command('backup')
    .description('write all of the embedded state to one file, while the agent runs')
    .argument('<file>', 'the archive to write; only you can read it')
    .addHelpText(
      'after',
      examples({ 'backup /backups/superagent.tar.gz': 'databases, mirrors and Ticket directories' }),
    )
    .action(async (file: string) => {
      const { loadConfig } = await import('../../process/config.js');
      const { backUp } = await import('../../operations/backup/backup.js');
      const missed = await backUp(loadConfig(readEnvironment()), file);
      const some = table(missed.slice(0, 20).map((path) => [`  ${path}`]));
      if (missed.length)
        console.error(`Left out, since they changed or could not be read (${missed.length}):\n${some}`);
      console.log(`Wrote ${file}. It has none of your variables, so keep .env apart.`);
    });
}
