import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../support/world.js';

/** A directory can be made or removed while it is read. */
function unlessMissing(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code!)) return [];
    throw error;
  }
}

/** The lines of every Ticket's ledger `name`. It is in git's own folder, where no commit picks it up. */
export function readLedgers(world: World, name: string): { ticket: string; line: string }[] {
  const list = (...path: string[]) => unlessMissing(() => readdirSync(join(world.stateDir, 'tickets', ...path)));
  return list().flatMap((ticket) =>
    list(ticket, 'work')
      .map((folder) => join(world.stateDir, 'tickets', ticket, 'work', folder, '.git', name))
      .flatMap((file) => unlessMissing(() => readFileSync(file, 'utf8').split('\n').filter(Boolean)))
      .map((line) => ({ ticket, line })),
  );
}
