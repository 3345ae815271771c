/** All that reads text from outside, each with the most that it can be given. */
import { formatQuotation } from '../src/agent/wording.js';
import { isPlainStop } from '../src/domain/eval/routing.js';
import { findBlockedCommand } from '../src/domain/executor/blocked-commands.js';
import { stripTerminalCodes, formatOutput } from '../src/domain/executor/output.js';
import { parseSkill } from '../src/domain/executor/skill-file.js';
import { parseRememberCommand } from '../src/domain/lessons/feedback.js';
import { extractOwnWords, hasWords } from '../src/domain/lessons/own-words.js';
import { selectLessons } from '../src/domain/lessons/relevance.js';
import { lockedSources } from '../src/domain/network/lock-files.js';
import { downloadSources } from '../src/domain/network/package-sources.js';
import { countWords, oneLine } from '../src/domain/text/shorten.js';
import { findAddressee } from '../src/domain/trigger/mention.js';
import { imageAddresses, visibleCharacters, visibleText } from '../src/domain/trigger/visible-text.js';
import { readContent, richText } from '../src/plugins/feishu/content.js';
import { pathWithin } from '../src/plugins/github/forge/read.js';
import { message } from '../test/support/triggers.js';

export interface Reader {
  characters: number;
  read(text: string): unknown;
}

const [COMMENT, STORED, CHAT, LOG] = [65_536, 20_000, 150_000, 256 * 1024];
const LOCK_FILES = ['package-lock.json', 'yarn.lock', 'pnpm-lock.yaml', 'requirements.txt', '.gitmodules', 'go.sum'];
const reader = (characters: number, read: Reader['read']): Reader => ({ characters, read });
const gitHubMessage = (text: string) => [visibleText(text), findAddressee(`${text} @a`, 'a')];
const chatMessage = (text: string) => ({ type: 'text', content: JSON.stringify({ text }), mentions: [] }) as never;

export const READERS: Record<string, Reader> = {
  'a GitHub message': reader(COMMENT, gitHubMessage),
  'a message of a forge with a higher limit': reader(LOG, gitHubMessage),
  'a message’s pictures': reader(COMMENT, imageAddresses),
  'a Feishu message': reader(CHAT, (text) => readContent(chatMessage(text), [])),
  'a plain stop': reader(CHAT, (text) => isPlainStop(message({ text: visibleCharacters(text), addressee: 'agent' }))),
  'a lesson that is given': reader(STORED, (text) =>
    parseRememberCommand(message({ text: `${text} remember`, addressee: 'agent' })),
  ),
  'a message’s own words': reader(STORED, async (text) =>
    hasWords(await extractOwnWords(visibleCharacters(text), [visibleCharacters(text)])),
  ),
  'the choice of lessons': reader(LOG, (text) =>
    selectLessons([{ id: 1, text: text.slice(0, 600) }], visibleCharacters(text), 12_000),
  ),
  'a quotation in a prompt': reader(CHAT, (text) => [formatQuotation('Message', text, 70_000), oneLine(text, 80)]),
  'a skill file': reader(LOG, (text) =>
    [`---\n${text}`, `---\n${text.slice(0, 4000)}\n---\n`].map((file) => parseSkill('a/SKILL.md', file)),
  ),
  'a lock file': reader(COMMENT, (text) =>
    lockedSources(
      LOCK_FILES.map((path) => ({ path, text })),
      {},
    ),
  ),
  'a package index’s page': reader(LOG, downloadSources),
  'a job’s log': reader(LOG, (text) => visibleCharacters(stripTerminalCodes(text))),
  'a command’s output': reader(COMMENT, (text) => formatOutput({ start: Buffer.from(text) }, 'file')),
  'a model’s chat message': reader(COMMENT, (text) => [countWords(text), richText(text)]),
  'a model’s command': reader(COMMENT, (text) => findBlockedCommand(text, ['npm publish'])),
  'a model’s path': reader(COMMENT, (text) => pathWithin('acme/widgets', text)),
};
