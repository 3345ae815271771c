import { Command } from 'commander';
import type { State } from '../../api/shapes.js';
import { messageOf } from '../../domain/errors.js';
import { findAgent } from '../agent.js';
import { examples } from '../examples.js';
import { printJson, table } from '../print.js';
import { STATUS, statusOf, type Status } from '../status-code.js';

interface Report extends Partial<State> {
  status: Status;
  pid?: number;
  url?: string;
  detail?: string;
}

async function look(): Promise<Report> {
  const agent = findAgent();
  if (!agent) return { status: 'not running' };
  const { pid, url, role } = agent;
  if (!url) return { status: 'waiting for setup', pid, detail: 'It is still starting.' };
  try {
    if (role === 'host') {
      const ready = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(10_000) });
      return ready.ok ? { status: 'healthy', pid, url } : { status: 'error', pid, url, detail: await ready.text() };
    }
    const state = await agent.ask<State>('GET', 'state');
    return { status: statusOf(state), pid, url, ...state };
  } catch (error) {
    return { status: 'error', pid, url, detail: messageOf(error) };
  }
}

function print({ status, pid, url, detail, load, paused, health }: Report): void {
  console.log([`superagent: ${status}`, pid && `process ${pid}`, url].filter(Boolean).join(', '));
  if (detail) console.log(detail);
  if (!load || !health) return;
  console.log(`${load.running} of ${load.maxWorkers} working, ${load.queued} queued${paused ? ', paused' : ''}\n`);
  console.log(table(Object.entries(health).map(([part, { state, detail = '' }]) => [part, state, detail])));
}

export function status(): Command {
  return new Command('status')
    .description('show health; exits 0 healthy, 1 not running, 2 a part has an error, 3 waiting for setup')
    .option('--json', 'print it as JSON')
    .addHelpText('after', examples({ status: 'load, and the health of each part', 'status --json': 'for a monitor' }))
    .action(async ({ json }: { json?: boolean }) => {
      const report = await look();
      (json ? printJson : print)(report);
      process.exitCode = STATUS[report.status];
    });
}
