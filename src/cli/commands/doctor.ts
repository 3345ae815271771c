import { messageOf } from '../../domain/errors.js';
import { loadConfig } from '../../process/config.js';
import { createCommand } from '../command.js';
import { printJson, formatTable } from '../print.js';

interface Finding {
  part: string;
  ok: boolean;
  detail: string;
}

async function runChecks(): Promise<Finding[]> {
  const { listChecks } = await import('../../operations/doctor/checks.js');
  const { inspect } = await import('../../operations/doctor/inspect.js');
  const config = loadConfig();
  const toFinding = (part: string, ok: boolean, text: string) => ({ part, ok, detail: config.secrets.mask(text) });
  return inspect(config, (services) =>
    Promise.all(
      Object.entries(listChecks(config)).map(([part, check]) =>
        check(services, config).then(
          (detail) => toFinding(part, true, detail),
          (error: unknown) => toFinding(part, false, messageOf(error)),
        ),
      ),
    ),
  );
}

export const doctor = createCommand('doctor', {
  doctor: 'costs two calls to each model',
  'doctor --json': 'for a script',
})
  .description('try each part of the setup for real, and say how to mend it; exits 1 if any fails')
  .option('--json', 'print the findings as JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const findings = await runChecks();
    if (json) printJson({ findings });
    else console.log(formatTable(findings.map(({ part, ok, detail }) => [ok ? 'ok' : 'FAIL', part, detail])));
    process.exitCode = findings.every(({ ok }) => ok) ? 0 : 1;
  });
