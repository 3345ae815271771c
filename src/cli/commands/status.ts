import type { State } from '../../api/shapes.js';
import { messageOf } from '../../domain/errors.js';
import { findAgent } from '../agent.js';
import { createCommand } from '../command.js';
import { printJson, formatTable } from '../print.js';

const EXIT_CODES = { healthy: 0, 'not running': 1, error: 2, 'waiting for setup': 3 } as const;
type Status = keyof typeof EXIT_CODES;

/** A setup problem also puts the part that it names in error, so “waiting for setup” wins over that error. */
export function summarizeHealth({ health }: Pick<State, 'health'>): Status {
  if (health.temporal.state === 'error') return 'error';
  if (health.runtime.state === 'paused') return 'waiting for setup';
  return Object.values(health).some(({ state }) => state === 'error') ? 'error' : 'healthy';
}

interface StatusReport extends Partial<State> {
  status: Status;
  pid?: number;
  url?: string;
  detail?: string;
}

async function fetchStatus(): Promise<StatusReport> {
  const agent = findAgent();
  if (!agent) return { status: 'not running' };
  const { pid, url, role } = agent;
  if (!url) return { status: 'waiting for setup', pid, detail: 'It is still starting.' };
  try {
    if (role === 'host') {
      const ready = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(10_000) });
      return ready.ok ? { status: 'healthy', pid, url } : { status: 'error', pid, url, detail: await ready.text() };
    }
    const state = await agent.callApi<State>('GET', 'state');
    return { status: summarizeHealth(state), pid, url, ...state };
  } catch (error) {
    return { status: 'error', pid, url, detail: messageOf(error) };
  }
}

function printStatus({ status, pid, url, detail, load, paused, health }: StatusReport): void {
  console.log([`superagent: ${status}`, pid && `process ${pid}`, url].filter(Boolean).join(', '));
  if (detail) console.log(detail);
  if (!load || !health) return;
  console.log(`${load.running} of ${load.maxWorkers} working, ${load.queued} queued${paused ? ', paused' : ''}\n`);
  console.log(formatTable(Object.entries(health).map(([part, { state, detail = '' }]) => [part, state, detail])));
}

export const status = createCommand('status', {
  status: 'load, and the health of each part',
  'status --json': 'for a monitor',
})
  .description('show health; exits 0 healthy, 1 not running, 2 a part has an error, 3 waiting for setup')
  .option('--json', 'print it as JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const report = await fetchStatus();
    (json ? printJson : printStatus)(report);
    process.exitCode = EXIT_CODES[report.status];
  });
