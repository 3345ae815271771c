import { readFile } from 'node:fs/promises';
import { Hono, type Context } from 'hono';
import { getMimeType } from 'hono/utils/mime';

/** The same folder whether this file runs from `src` or from `dist`. */
const FILES = new URL('../../dist/panel/', import.meta.url);

async function serveFile(c: Context, file: string, cache: string): Promise<Response> {
  const bytes = await readFile(new URL(file, FILES)).catch(() => undefined);
  if (!bytes) return c.notFound();
  return c.body(bytes, 200, { 'content-type': getMimeType(file) ?? 'text/plain', 'cache-control': cache });
}

/** The panel routes by the URL's fragment, so one HTML file and its hashed assets are all there is to serve. */
export function createPanelApp(): Hono {
  return new Hono()
    .get('/', (c) => serveFile(c, 'index.html', 'no-cache'))
    .get('/assets/:file{[\\w-]+\\.\\w+}', (c) =>
      serveFile(c, `assets/${c.req.param('file')}`, 'max-age=31536000, immutable'),
    );
}
