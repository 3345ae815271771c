import { createHash } from 'node:crypto';

/** A post's key as its hidden marker shows it. */
export function hashPostKey(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 32);
}
