import type { Log } from '../../ports/log.js';
import type { FeishuSettings } from './settings.js';
import type { Intake } from '../../ports/source.js';
import type { Api } from './api.js';
import type { People } from './people.js';
import type { Threads } from './threads.js';

/** What the files of this Source share. */
export interface Services {
  api: Api;
  people: People;
  threads: Threads;
  intake: Intake;
  log: Log;
  settings: () => Promise<FeishuSettings>;
  /** The name under which a chat's work is stored: that of its listed repository, or else of the main one. */
  repository: (listed?: string) => Promise<string>;
}
