import type { PluginContext } from '../../ports/plugin.js';
import type { Api } from './api.js';
import type { People } from './people.js';
import type { FeishuSettings } from './settings.js';
import type { Threads } from './threads.js';

/** What the files of this Source share. */
export interface Services extends Omit<PluginContext<FeishuSettings>, 'env' | 'secrets'> {
  api: Api;
  people: People;
  threads: Threads;
}
