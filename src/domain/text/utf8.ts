import { PermanentError } from '../errors.js';

/** The text of a file that a person wrote, without its byte order mark. Any other encoding is refused by `name`. */
export function decodeUtf8(name: string, bytes: Uint8Array): string {
  try {
    // UTF-16 with no byte order mark can be valid UTF-8, but no text has a NUL.
    if (!bytes.includes(0)) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {}
  throw new PermanentError(`${name} is not UTF-8 text. Save it again as UTF-8.`);
}
