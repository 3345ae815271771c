import { readFile } from 'node:fs/promises';
import { Hono, type Context } from 'hono';
import { getMimeType } from 'hono/utils/mime';

/** The same folder whether this file runs from `src` or from `dist`. */
const FILES = new URL('../../dist/panel/', import.meta.url);

async function send(c: Context, file: string, cache: string): Promise<Response> {
  const bytes = await readFile(new URL(file, FILES)).catch(() => undefined);
  if (!bytes) return c.notFound();
  return c.body(bytes, 200, { 'content-type': getMimeType(file) ?? 'text/plain', 'cache-control': cache });
}

/** The panel's pages are named in the address's fragment, so it is one document and its hashed assets. */
export function createPanelApp(): Hono {
  return new Hono()
    .get('/', (c) => send(c, 'index.html', 'no-cache'))
    .get('/assets/:file{[\\w-]+\\.\\w+}', (c) =>
      send(c, `assets/${c.req.param('file')}`, 'max-age=31536000, immutable'),
    );
}
