/** What a backup takes of the mirrors and the Tickets' folders, in an order that is safe while they change. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Host } from '../host.js';
import { RELAYS_FILE } from '../push/relay-addresses.js';
import { hostPath, type DirectoryRecord } from './ticket-folder.js';
import type { TreeCopy } from './tree-copy.js';

type Place = Pick<Host, 'stateDir' | 'env'>;

const list = async (folder: string) => (existsSync(folder) ? readdir(folder) : []);

/** The git that holds it will not be there after a restore. */
const isNotLock = (name: string) => !/\.git\/.*\.lock$/.test(name);

/** A directory that lies under the `directory` setting moves into the Ticket's own folder. */
export async function copyTicket(host: Place, ticket: { id: number; name: string }, copy: TreeCopy): Promise<void> {
  const own = join('tickets', String(ticket.id));
  const root = join(host.stateDir, own);
  if (!existsSync(join(root, 'directory.json'))) return;
  // Read first, so that neither claims what the copy of the directory lacks. A job with no end is reported as lost.
  const record: DirectoryRecord = JSON.parse(await readFile(join(root, 'directory.json'), 'utf8'));
  const jobsBefore = new Set(await list(join(root, 'jobs')));
  await mkdir(join(copy.root, own), { recursive: true });
  await writeFile(join(copy.root, own, 'directory.json'), JSON.stringify({ ...record, directory: '' }));

  if (existsSync(join(root, RELAYS_FILE))) await copyFile(join(root, RELAYS_FILE), join(copy.root, own, RELAYS_FILE));

  const add = async (source: string, to: string, wanted: (name: string) => boolean) => {
    if (existsSync(source)) await copy.add(await realpath(source), join(own, to), wanted);
  };
  const work = record.directory ? hostPath(host, record.directory) : join(root, 'work');
  if (record.stage === 'ready') await add(join(work, ticket.name), join('work', ticket.name), isNotLock);
  await add(join(root, 'home'), 'home', isNotLock);
  // Last, so that every command that has touched the directory has its claim, and does not run again.
  await add(join(root, 'jobs'), 'jobs', (file) => !file.endsWith('.exit') || jobsBefore.has(basename(file)));
}

/** After the Tickets, whose checkouts borrow from them. A mirror never loses an object, so a later copy has them all. */
export async function copyMirrors({ stateDir }: Place, copy: TreeCopy): Promise<void> {
  for (const mirror of (await list(join(stateDir, 'mirrors'))).filter((name) => name.endsWith('.git'))) {
    const name = join('mirrors', mirror);
    const source = await realpath(join(stateDir, name));
    const objects = join(name, 'objects');
    await copy.add(source, name, (file) => file !== objects && isNotLock(file));
    // A repack moves objects into a pack that the pass before had not listed, so passes go on until one finds no more.
    const seen = new Set<string>();
    const isNewObject = (file: string) => {
      if (/\/objects(\/[^/]+)?$/.test(file)) return true;
      return isNotLock(file) && !/^\.?tmp[_-]/.test(basename(file)) && !seen.has(file) && !!seen.add(file);
    };
    for (let count = -1; count !== seen.size;) {
      count = seen.size;
      await copy.add(join(source, 'objects'), objects, isNewObject);
    }
  }
}
