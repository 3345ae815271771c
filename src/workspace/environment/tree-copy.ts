import { constants } from 'node:fs';
import { chmod, copyFile, lstat, mkdir, open, readdir, readlink, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** The file has gone, has become something else, or was made unreadable by its own Ticket. */
const UNREADABLE = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'EACCES', 'ENXIO', 'ENAMETOOLONG'];

/** Copies folders that commands may be changing meanwhile. Sockets, pipes and devices are left out. */
export class TreeCopy {
  /** Symbolic links are not created. This maps each one's path in the copy to its target. */
  readonly links = new Map<string, string>();
  /** What was listed and could not be read. */
  readonly missed: string[] = [];

  constructor(readonly root: string) {}

  /** Copies `source`, a path with no link in it, to `name` under the root. `wanted` is given paths in the copy. */
  async add(source: string, name: string, wanted: (name: string) => boolean = () => true): Promise<void> {
    if (!wanted(name)) return;
    try {
      const stats = await lstat(source);
      if (stats.isSymbolicLink()) this.links.set(name, await readlink(source));
      else if (stats.isFile()) await this.#addFile(source, join(this.root, name));
      else if (stats.isDirectory()) {
        await mkdir(join(this.root, name), { recursive: true });
        for (const entry of await readdir(source)) await this.add(join(source, entry), join(name, entry), wanted);
      }
    } catch (error) {
      if (!UNREADABLE.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      this.missed.push(source);
    }
  }

  async #addFile(source: string, target: string): Promise<void> {
    const file = await open(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = await file.stat();
      const opened = process.platform === 'linux' ? `/proc/self/fd/${file.fd}` : undefined;
      // A running job can turn a folder into a link, to have the host's own files copied into its directory.
      if (!stats.isFile() || (opened && (await readlink(opened)) !== source)) return void this.missed.push(source);
      await mkdir(dirname(target), { recursive: true });
      await copyFile(opened ?? source, target, constants.COPYFILE_FICLONE);
      await chmod(target, (stats.mode & 0o777) | 0o400);
      await utimes(target, stats.atime, stats.mtime);
    } finally {
      await file.close();
    }
  }
}
