import { RetryableError, messageOf } from '../../../domain/errors.js';
import { stripTerminalCodes } from '../../../domain/executor/output.js';
import { visibleCharacters } from '../../../domain/trigger/visible-text.js';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';

const KEPT_BYTES = 256 * 1024;
const LONGEST_END = 12_000;
const DEADLINE_MS = 60_000;

async function lastBytes(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  let kept = Buffer.alloc(0);
  for await (const chunk of stream) kept = Buffer.concat([kept, chunk]).subarray(-KEPT_BYTES);
  return kept;
}

/** The end of an Actions job's log, or nothing if it has expired or may not be read. */
export async function readLogTail({ api, secrets }: Repository, job: string | number): Promise<string | undefined> {
  const answer = await unlessDenied(api.request(`actions/jobs/${job}/logs`, { raw: true }));
  if (!answer) return undefined;
  let bytes: Buffer;
  try {
    // The address is signed, and must not get the token.
    const signed = answer.headers.location
      ? await fetch(String(answer.headers.location), { signal: AbortSignal.timeout(DEADLINE_MS) })
      : undefined;
    if (signed && signed.status >= 500) throw new Error(`status ${signed.status}`);
    const stream = signed ? signed.ok && signed.body : (answer.data as ReadableStream<Uint8Array> | null);
    if (!stream) return undefined;
    bytes = await lastBytes(stream);
  } catch (error) {
    throw new RetryableError(`The log of job ${job} could not be fetched: ${messageOf(error)}.`);
  }
  const log = secrets
    .mask(visibleCharacters(stripTerminalCodes(bytes.toString())))
    .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  // What follows the last error is the runner cleaning up.
  const cleanUp = log.indexOf('\nPost job cleanup.', log.lastIndexOf('##[error]'));
  const tail = log.slice(0, cleanUp < 0 ? undefined : cleanUp).trimEnd();
  return tail.length > LONGEST_END ? `[Earlier lines are left out.]\n${tail.slice(-LONGEST_END).toWellFormed()}` : tail;
}
