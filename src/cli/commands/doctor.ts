import { Command } from 'commander';
import { messageOf } from '../../domain/errors.js';
import { readEnvironment } from '../../process/environment.js';
import { examples } from '../examples.js';
import { printJson, table } from '../print.js';

interface Finding {
  part: string;
  ok: boolean;
  detail: string;
}

async function examine(): Promise<Finding[]> {
  const { listChecks } = await import('../../operations/doctor/checks.js');
  const { loadConfig } = await import('../../process/config.js');
  const { inspect } = await import('../../operations/doctor/inspect.js');
  const config = loadConfig(readEnvironment());
  const finding = (part: string, ok: boolean, text: string) => ({ part, ok, detail: config.secrets.mask(text) });
  return inspect(config, (services) =>
    Promise.all(
      Object.entries(listChecks(config)).map(([part, check]) =>
        check(services, config).then(
          (said) => finding(part, true, said),
          (error: unknown) => finding(part, false, messageOf(error)),
        ),
      ),
    ),
  );
}

export function doctor(): Command {
  return new Command('doctor')
    .description('try each part of the setup for real, and say how to mend it; exits 1 if any fails')
    .option('--json', 'print the findings as JSON')
    .addHelpText('after', examples({ doctor: 'costs two calls to each model', 'doctor --json': 'for a script' }))
    .action(async ({ json }: { json?: boolean }) => {
      const findings = await examine();
      if (json) printJson({ findings });
      else console.log(table(findings.map(({ part, ok, detail }) => [ok ? 'ok' : 'FAIL', part, detail])));
      process.exitCode = findings.every(({ ok }) => ok) ? 0 : 1;
    });
}
