import { relative, resolve } from 'node:path';
import { PermanentError } from '../../domain/errors.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { Request } from './protocol.js';
import type { Supervisor } from './supervisor.js';

const REASONS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file or folder within this Ticket’s reach',
  EROFS: 'that place is read-only. Write in the Ticket’s directory, your home or /tmp',
  EACCES: 'its permissions forbid that',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of that path is a file',
  EEXIST: 'a part of that path is a file',
  ENXIO: 'it is not a regular file',
  ELOOP: 'its links form a loop',
  ENAMETOOLONG: 'the name is too long',
  ENOSPC: 'the disk is full',
  EFBIG: 'it would be larger than maxFileMb allows',
  ERR_INVALID_ARG_VALUE: 'a path cannot hold a NUL character',
};

export function toRepositoryPath(directory: string, path: string): string | undefined {
  const inside = relative(directory, resolve(directory, path));
  return /^~(\/|$)/.test(path) || /^\.\.(\/|$)/.test(inside) ? undefined : inside;
}

/** The supervisor opens the file inside the sandbox, so a path or a link reaches no further than a command could. */
export async function accessFile(supervisor: Supervisor, request: Extract<Request, { path: string }>): Promise<Buffer> {
  const { value, error } = await supervisor.send(request);
  if (!error) return Buffer.from(typeof value === 'string' ? value : '', 'base64');
  const reason = REASONS[error.code ?? ''] ?? oneLine(error.message, 300);
  throw new PermanentError(`Cannot ${request.op} ${oneLine(request.path, 300)}: ${reason}.`);
}
