import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { examples } from '../examples.js';
import { seconds } from '../seconds.js';

export function drain(): Command {
  return new Command('drain')
    .description('give this host no new Ticket, and wait until none is working here')
    .option('--seconds <seconds>', 'the longest wait', seconds, 600)
    .addHelpText('after', examples({ drain: 'before a reboot, which would end running commands' }))
    .action(async (options: { seconds: number }) => {
      const { loadConfig } = await import('../../process/config.js');
      const { drainHost } = await import('../../operations/drain.js');
      const working = await drainHost(loadConfig(readEnvironment()), options.seconds * 1000);
      console.log(working ? `Still working: ${working}. They go on at the next start.` : 'No Ticket is working here.');
    });
}
