// The built `superagent` command, with one more entry in its list of plug-ins.
import { register } from 'node:module';
import { PLUGINS } from '../../../dist/plugins/list.js';

register('./load-typescript.mjs', import.meta.url);
PLUGINS.push((await import('./plugin.js')).example);
await import('../../../dist/cli/main.js');
