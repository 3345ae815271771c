import { loadConfig } from '../../process/config.js';
import { createCommand } from '../command.js';

export const restore = createCommand('restore', { 'restore /backups/superagent.tar.gz': 'into SUPERAGENT_STATE_DIR' })
  .description('fill an empty state directory, at any path, from a backup')
  .argument('<file>', 'an archive that `superagent backup` wrote')
  .action(async (file: string) => {
    const { restoreBackup } = await import('../../operations/backup/restore.js');
    const config = loadConfig();
    const takenAt = await restoreBackup(config, file);
    console.log(`Restored the state of ${takenAt} into ${config.stateDir}.`);
    console.log('Make sure that the agent which was backed up has stopped, then run `superagent start`.');
  });
