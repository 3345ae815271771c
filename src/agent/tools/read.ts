import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { decodeFile, toUnixLineEnds } from '../../domain/executor/edit.js';
import { detectImageType, toImage } from '../../domain/executor/image.js';
import { cut } from '../../domain/text/shorten.js';
import { loadFolderInstructions } from '../executor/folder-instructions.js';
import { loadWorkspace } from '../services.js';
import { defineTool, MAX_RESULT } from './tool.js';

export const MAX_FILE_BYTES = 10_000_000;
const MAX_LINES = 2000;
const MAX_PAGE = MAX_RESULT - 200;

export const FilePath = z
  .string()
  .min(1)
  .refine((path) => !path.includes('\0'), 'A path cannot hold a NUL.');

function formatPage(text: string, first: number, limit: number, length: number): string {
  const lines = text.split(/(?<=\n)/);
  if (first > lines.length) throw new PermanentError(`The file has only ${lines.length} lines.`);
  const asked = lines.slice(first - 1, first - 1 + limit);
  let left = length;
  const over = asked.findIndex((line) => (left -= line.length) < 0);
  const shown = over < 0 ? asked : asked.slice(0, Math.max(1, over));
  const next = first + shown.length;
  const rest =
    next <= lines.length ? `\n[Lines ${first}-${next - 1} of ${lines.length}. Go on with offset ${next}.]` : '';
  return cut(shown.join(''), length, '\n[This line is longer. Read the rest with bash.]') + rest;
}

export const read = defineTool({
  name: 'read',
  description: 'Read a text file or an image. `offset` (from 1) and `limit` count lines.',
  parameters: z.object({ path: FilePath, offset: z.int().min(0).nullish(), limit: z.int().min(0).nullish() }),
  forSubagents: true,
  summarize: ({ path }) => path,
  async run({ path, offset, limit }, context) {
    const { services, ticket } = context;
    const workspace = await loadWorkspace(services, ticket);
    const file = await workspace.readFile(path, MAX_FILE_BYTES);
    const { text: instructions, shown } = await loadFolderInstructions(context, workspace, path);
    if (detectImageType(file)) {
      const image = toImage(file);
      return 'leftOut' in image
        ? { text: `${instructions}The picture was left out: ${image.leftOut}.`, shown }
        : { text: `${instructions}${path} is a picture.`, images: [image], shown };
    }
    // A lone carriage return stays: `edit` and other programs take it for no line end.
    const text = services.secrets.mask(toUnixLineEnds(decodeFile(file).text).replace(/^\uFEFF/, ''));
    const lines = Math.min(limit || MAX_LINES, MAX_LINES);
    const page = formatPage(text, offset || 1, lines, MAX_PAGE - instructions.length);
    return { text: instructions + (page || '[Empty file]'), shown };
  },
});
