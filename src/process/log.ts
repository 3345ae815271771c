import { pino } from 'pino';
import { prettyFactory } from 'pino-pretty';
import type { Log } from '../ports/log.js';
import type { Config } from './config.js';

/** Lines for people on a terminal, and JSON anywhere else. Secrets are masked in the finished line. */
export function createLog(
  { logLevel, secrets }: Pick<Config, 'logLevel' | 'secrets'>,
  output: NodeJS.WritableStream & { isTTY?: boolean } = process.stderr,
): Log {
  const options: pino.LoggerOptions = {
    level: logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: pino.stdSerializers.err, error: pino.stdSerializers.err },
    hooks: { streamWrite: (line) => secrets.mask(line) },
  };
  if (!output.isTTY) return pino(options, output);
  const pretty = prettyFactory({ singleLine: true, translateTime: 'SYS:HH:MM:ss' });
  return pino(options, { write: (line) => void output.write(pretty(line)) });
}
