import { z } from 'zod';
import { MAX_IMAGE_BYTES, detectImageType } from '../../../domain/executor/image.js';
import { cut } from '../../../domain/text/shorten.js';
import { type Trigger, isMessage } from '../../../domain/trigger/trigger.js';
import { imageAddresses } from '../../../domain/trigger/visible-text.js';
import type { Picture } from '../../../ports/source.js';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { issueNumber } from '../thread.js';
import { listComments } from './comments.js';

const MOST_PICTURES = 5;
const MOST_EARLIER_COMMENTS = 3;
const MOST_REDIRECTS = 3;
const DEADLINE_MS = 20_000;
const PICTURE = /!\[|<img/i;
const Rendered = z.object({ body: z.string().nullish(), body_html: z.string().nullish() });

/** Whether an address is on the forge's own hosts. GitHub's proxy for other sites' images, camo, is not one. */
export function isForgeHost(url: URL, pages: URL): boolean {
  if (url.origin === pages.origin) return true;
  if (url.protocol !== 'https:' || url.port !== '') return false;
  if (pages.hostname !== 'github.com')
    return ['media', 'raw'].some((name) => url.hostname === `${name}.${pages.hostname}`);
  return /^(?:(?:private-)?user-images|raw)\.githubusercontent\.com$/.test(url.hostname);
}

/** The token goes only to the API's own origin, and only for attachments: never for another repository's files. */
async function headersFor({ api, site }: Pick<Repository, 'api' | 'site'>, url: URL): Promise<Record<string, string>> {
  const isAttachment =
    url.origin === new URL(site.api).origin && /^\/(?:user-)?attachments\/[\w/.-]+$/.test(url.pathname);
  return isAttachment ? { authorization: `Bearer ${await api.token()}` } : {};
}

async function download(repository: Repository, address: string): Promise<Picture> {
  const pages = new URL(repository.facts.html_url);
  const leftOut = (why: string) => ({
    leftOut: `The picture ${cut(address.replace(/\?.*/s, ''), 200)} was left out: ${why}.`,
  });
  const signal = AbortSignal.timeout(DEADLINE_MS);
  try {
    let url = new URL(address, pages);
    for (let hop = 0; hop <= MOST_REDIRECTS && isForgeHost(url, pages); hop++) {
      const response = await fetch(url, { redirect: 'manual', signal, headers: await headersFor(repository, url) });
      const location = response.headers.get('location');
      if (!response.ok || !response.body) {
        await response.body?.cancel();
        if (!location) return leftOut(`its host answered ${response.status}`);
        url = new URL(location, url);
        continue;
      }
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        if ((size += chunk.length) > MAX_IMAGE_BYTES) return leftOut(`it is larger than ${MAX_IMAGE_BYTES / 1e6} MB`);
        chunks.push(chunk);
      }
      const data = Buffer.concat(chunks);
      const mediaType = detectImageType(data);
      return mediaType ? { mediaType, data } : leftOut('it is not a PNG, JPEG, GIF or WebP image');
    }
    return leftOut('it is not on GitHub’s own hosts');
  } catch {
    return leftOut('it could not be fetched');
  }
}

/** A private repository's attachments can be fetched only at the signed addresses in the rendered message. */
async function listImageUrls({ api }: Pick<Repository, 'api'>, path: string): Promise<string[]> {
  const answer = await unlessDenied(api.request(path, { headers: { accept: 'application/vnd.github.full+json' } }));
  const { body, body_html } = Rendered.safeParse(answer?.data).data ?? {};
  // With no blank line in it, the rendered message is one block of HTML.
  return imageAddresses(body_html ? `<div>${body_html.replace(/\s+/g, ' ')}` : (body ?? ''));
}

/** A request such as “fix what the screenshot shows” may be about a picture in one of the comments before it. */
async function findEarlierPictures(repository: Repository, number: number, request: Trigger): Promise<string[]> {
  const comments = (await unlessDenied(listComments(repository, number))) ?? [];
  return comments
    .map(({ message }) => message)
    .filter(({ at, sender, text }) => !sender.bot && Date.parse(at) <= Date.parse(request.at) && PICTURE.test(text))
    .flatMap(({ ref }) => ref?.path ?? [])
    .slice(-MOST_EARLIER_COMMENTS)
    .reverse();
}

export async function downloadImages(repository: Repository, trigger: Trigger): Promise<Picture[]> {
  const number = issueNumber(trigger.thread);
  if (!number || !trigger.ref?.path) return [];
  const isRequest = isMessage(trigger) && trigger.addressee === 'agent';
  const paths = new Set([
    ...(PICTURE.test(trigger.text) ? [trigger.ref.path] : []),
    `issues/${number}`,
    ...(isRequest ? await findEarlierPictures(repository, number, trigger) : []),
  ]);
  const found = await Promise.all([...paths].map((path) => listImageUrls(repository, path)));
  const addresses = [...new Set(found.flat())];
  const pictures = await Promise.all(addresses.slice(0, MOST_PICTURES).map((address) => download(repository, address)));
  const more = addresses.length - MOST_PICTURES;
  if (more <= 0) return pictures;
  return [...pictures, { leftOut: `Only the first ${MOST_PICTURES} pictures are fetched, which leaves out ${more}.` }];
}
