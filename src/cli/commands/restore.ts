import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { examples } from '../examples.js';

export function restore(): Command {
  return new Command('restore')
    .description('fill an empty state directory, at any path, from a backup')
    .argument('<file>', 'an archive that `superagent backup` wrote')
    .addHelpText('after', examples({ 'restore /backups/superagent.tar.gz': 'into SUPERAGENT_STATE_DIR' }))
    .action(async (file: string) => {
      const { loadConfig } = await import('../../process/config.js');
      const { restoreBackup } = await import('../../operations/backup/restore.js');
      const config = loadConfig(readEnvironment());
      const takenAt = await restoreBackup(config, file);
      console.log(`Restored the state of ${takenAt} into ${config.stateDir}.`);
      console.log('Make sure that the agent which was backed up has stopped, then run `superagent start`.');
    });
}
