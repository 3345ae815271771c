import { cut } from '../../../domain/text/shorten.js';
import { hashPostKey } from '../../../ports/post-key.js';
import type { Post, PostMetadata } from '../../../ports/source.js';
import { type Repository, isAgent } from '../client/github-client.js';
import type { Authored } from '../client/schemas.js';

const LONGEST_BODY = 65_536;
const CUT = '\n\n_Cut here: GitHub takes no longer message._';
const MARKER = /^<!-- superagent:([\da-f]{32}) -->(?:\r?\n<!-- answers (?:(\S+) (\S+)|(nothing)) -->)?(?=\r?$)/m;

/** Records which Trigger a post answers, so that an agent restored from an older backup does not answer it again. */
export function answersLine({ answers, interim, thread }: Post): string {
  const answered = answers?.thread === thread && !interim ? `${answers.id} ${answers.at}` : 'nothing';
  return `\n<!-- answers ${answered} -->`;
}

/** The marker goes before the text, where no open code fence can show it and no marker in the text can pass for it. */
export function bodyWithMarker({ config, secrets }: Repository, key: string, text: string, answers = ''): string {
  const marker = `<!-- superagent:${hashPostKey(key)} -->${answers}`;
  return cut(`${config.disclosure}\n\n${marker}\n\n${secrets.mask(text).toWellFormed()}`, LONGEST_BODY, CUT);
}

/** A marker counts only in what the agent's account wrote. */
export function parseMarker(repository: Repository, { user, body }: Authored): PostMetadata | undefined {
  const [, keyHash, id, at, nothing] = (isAgent(repository, user) && MARKER.exec(body)) || [];
  if (!keyHash) return undefined;
  return { keyHash, answers: id && at ? { id, at } : nothing ? null : undefined };
}
