import { messageOf } from '../../domain/errors.js';
import { MAX_IMAGES, toImage } from '../../domain/executor/image.js';
import type { Image } from '../../domain/executor/transcript.js';
import { oneLine } from '../../domain/text/shorten.js';
import { isMessage, type Trigger } from '../../domain/trigger/trigger.js';
import { sourceFor, type Services } from '../services.js';

/** A Trigger's text with its details, such as a failed check's log. If those cannot be read, the text says so. */
export async function loadFullText(services: Pick<Services, 'secrets' | 'sources'>, trigger: Trigger): Promise<string> {
  try {
    const detail = await sourceFor(services, trigger.thread).detail(trigger);
    return detail ? `${trigger.text}\n\n${services.secrets.mask(detail)}` : trigger.text;
  } catch (error) {
    return `${trigger.text}\n\n[The details could not be read: ${oneLine(messageOf(error), 300)}]`;
  }
}

async function fetchPictures(
  services: Pick<Services, 'sources'>,
  trigger: Trigger,
): Promise<(Image | { leftOut: string })[]> {
  try {
    const pictures = (await sourceFor(services, trigger.thread).images?.(trigger)) ?? [];
    return pictures.map((picture) => ('data' in picture ? toImage(picture.data) : picture));
  } catch (error) {
    return [{ leftOut: messageOf(error) }];
  }
}

/** The messages' pictures that are not among those `shown`, and a line for each that is left out. */
export async function loadPictures(
  services: Pick<Services, 'sources'>,
  triggers: Trigger[],
  shown: Image[] = [],
): Promise<{ images: Image[]; notes: string[] }> {
  const fetched = await Promise.all(
    triggers
      .filter((trigger) => isMessage(trigger) || trigger.kind === 'changed')
      .slice(-MAX_IMAGES)
      .map((trigger) => fetchPictures(services, trigger)),
  );
  const images: Image[] = [];
  const reasons = new Set<string>();
  for (const picture of fetched.flat()) {
    if ('leftOut' in picture) reasons.add(picture.leftOut);
    else if ([...shown, ...images].some(({ base64 }) => base64 === picture.base64)) continue;
    else if (images.length < MAX_IMAGES) images.push(picture);
    else reasons.add(`only ${MAX_IMAGES} are shown at once`);
  }
  return {
    images,
    notes: [...reasons].slice(0, MAX_IMAGES).map((reason) => `[A picture was left out: ${oneLine(reason, 200)}]`),
  };
}
