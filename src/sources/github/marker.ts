import { createHash } from 'node:crypto';
import { cut } from '../../domain/text.js';
import { type Repository, isAgent } from './connection.js';
import type { Authored } from './shapes.js';

const LONGEST_BODY = 65_536;
const CUT = '\n\n_Cut here: GitHub takes no longer message._';
const MARKER = /^<!-- superagent:[\da-f]{32} -->(?=\r?$)/m;

export function markerFor(key: string): string {
  return `<!-- superagent:${createHash('sha256').update(key).digest('hex').slice(0, 32)} -->`;
}

/** The marker goes before the text, where no open code fence can show it and no marker in the text can pass for it. */
export function signedBody({ config, secrets }: Repository, key: string, text: string): string {
  return cut(`${config.disclosure}\n\n${markerFor(key)}\n\n${secrets.mask(text).toWellFormed()}`, LONGEST_BODY, CUT);
}

/** A marker counts only in what the agent's account wrote. */
export function markerIn(repository: Repository, { user, body }: Authored): string | undefined {
  return isAgent(repository, user) ? MARKER.exec(body)?.[0] : undefined;
}
