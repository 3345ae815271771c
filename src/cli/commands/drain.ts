import { loadConfig } from '../../process/config.js';
import { createCommand, parseSeconds } from '../command.js';

export const drain = createCommand('drain', { drain: 'before a reboot, which would end running commands' })
  .description('give this host no new Ticket, and wait until none is working here')
  .option('--seconds <seconds>', 'the longest wait', parseSeconds, 600)
  .action(async (options: { seconds: number }) => {
    const { drainHost } = await import('../../operations/drain.js');
    const working = await drainHost(loadConfig(), options.seconds * 1000);
    console.log(working ? `Still working: ${working}. They go on at the next start.` : 'No Ticket is working here.');
  });
