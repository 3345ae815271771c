import { loadConfig } from '../../process/config.js';
import { createCommand } from '../command.js';
import { formatTable } from '../print.js';

export const backup = createCommand('backup', {
  'backup /backups/superagent.tar.gz': 'databases, mirrors and Ticket directories',
})
  .description('write all of the embedded state to one file, while the agent runs')
  .argument('<file>', 'the archive to write; only you can read it')
  .action(async (file: string) => {
    const { backUp } = await import('../../operations/backup/backup.js');
    const missed = await backUp(loadConfig(), file);
    const some = formatTable(missed.slice(0, 20).map((path) => [`  ${path}`]));
    if (missed.length) console.error(`Left out, since they changed or could not be read (${missed.length}):\n${some}`);
    console.log(`Wrote ${file}. It has none of your variables, so keep .env apart.`);
  });
