/** A backup is a gzipped tar of a state directory, with a manifest. */
import { createReadStream, createWriteStream } from 'node:fs';
import { readdir, readFile, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { create, extract } from 'tar';
import { z } from 'zod';

const MANIFEST = 'manifest.json';

const Manifest = z.object({
  format: z.literal(1),
  takenAt: z.iso.datetime(),
  /** Symbolic links, each with its target. They are made last, so that no file is extracted through one. */
  links: z.array(z.tuple([z.string(), z.string()])),
});
export type Manifest = z.infer<typeof Manifest>;

/** The file appears only once it is whole, and only its owner can read it. */
export async function writeArchive(folder: string, manifest: Manifest, file: string): Promise<void> {
  await writeFile(join(folder, MANIFEST), JSON.stringify(manifest));
  const draft = `${file}.${crypto.randomUUID()}.partial`;
  try {
    const entries = create({ cwd: folder, portable: true, strict: true }, await readdir(folder));
    const output = createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true });
    await pipeline(entries, createGzip({ level: 1 }), output);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Throws unless the whole file is there and matches its checksum. */
export async function verifyArchive(file: string): Promise<void> {
  await pipeline(createReadStream(file), createGunzip(), new Writable({ write: (_chunk, _encoding, done) => done() }));
}

export async function extractArchive(file: string, folder: string): Promise<Manifest> {
  await extract({
    file,
    cwd: folder,
    strict: true,
    preserveOwner: false,
    maxDecompressionRatio: Infinity,
    filter: (_, entry) => 'type' in entry && ['File', 'Directory'].includes(entry.type),
  });
  const { data: manifest } = Manifest.safeParse(JSON.parse(await readFile(join(folder, MANIFEST), 'utf8')));
  if (!manifest) throw new Error('its manifest is not one that this release knows');
  await rm(join(folder, MANIFEST));
  const root = await realpath(folder);
  for (const [name, target] of manifest.links) {
    const path = join(root, name);
    if (!path.startsWith(`${root}/`) || (await realpath(dirname(path))) !== dirname(path))
      throw new Error(`the link ${name} lies outside it`);
    await symlink(target, path);
  }
  return manifest;
}
