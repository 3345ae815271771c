import type { Image } from './transcript.js';

/** The most pictures in one message to a model. */
export const MAX_IMAGES = 6;
/** Base64 adds a third, and providers take about 5 MB. */
export const MAX_IMAGE_BYTES = 3_750_000;

/** The formats that providers take, by their first bytes. */
const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

export function detectImageType(data: Buffer): string | undefined {
  const start = data.toString('hex', 0, 12);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

/** `data` as a model takes it, or why it cannot. */
export function toImage(data: Buffer): Image | { leftOut: string } {
  const mediaType = detectImageType(data);
  if (!mediaType) return { leftOut: 'it is not a PNG, JPEG, GIF or WebP image' };
  if (data.length > MAX_IMAGE_BYTES) return { leftOut: `it is larger than ${MAX_IMAGE_BYTES / 1e6} MB` };
  return { mediaType, base64: data.toString('base64') };
}
