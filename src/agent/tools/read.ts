import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { decodeFile } from '../../domain/executor/edit.js';
import { detectImageType, toImage } from '../../domain/executor/image.js';
import { normalizeText } from '../../domain/text/excerpt.js';
import { cut } from '../../domain/text/shorten.js';
import { loadWorkspace } from '../services.js';
import { defineTool, MAX_RESULT } from './tool.js';

export const MAX_FILE_BYTES = 10_000_000;
const MAX_LINES = 2000;
const MAX_PAGE = MAX_RESULT - 200;

export const FilePath = z
  .string()
  .min(1)
  .refine((path) => !path.includes('\0'), 'A path cannot hold a NUL.');

function formatPage(text: string, first: number, limit: number): string {
  const lines = text.split(/(?<=\n)/);
  if (first > lines.length) throw new PermanentError(`The file has only ${lines.length} lines.`);
  const asked = lines.slice(first - 1, first - 1 + limit);
  let left = MAX_PAGE;
  const over = asked.findIndex((line) => (left -= line.length) < 0);
  const shown = over < 0 ? asked : asked.slice(0, Math.max(1, over));
  const next = first + shown.length;
  const rest =
    next <= lines.length ? `\n[Lines ${first}-${next - 1} of ${lines.length}. Go on with offset ${next}.]` : '';
  return cut(shown.join(''), MAX_PAGE, '\n[This line is longer. Read the rest with bash.]') + rest;
}

export const read = defineTool({
  name: 'read',
  description: 'Read a text file or an image. `offset` (from 1) and `limit` count lines.',
  parameters: z.object({ path: FilePath, offset: z.int().min(0).nullish(), limit: z.int().min(0).nullish() }),
  forSubagents: true,
  summarize: ({ path }) => path,
  async run({ path, offset, limit }, { services, ticket }) {
    const file = await (await loadWorkspace(services, ticket)).readFile(path, MAX_FILE_BYTES);
    if (detectImageType(file)) {
      const image = toImage(file);
      return 'leftOut' in image
        ? { text: `The picture was left out: ${image.leftOut}.` }
        : { text: `${path} is a picture.`, images: [image] };
    }
    const text = services.secrets.mask(normalizeText(decodeFile(file).text));
    return { text: formatPage(text, offset || 1, Math.min(limit || MAX_LINES, MAX_LINES)) || '[Empty file]' };
  },
});
