import { z } from 'zod';
import { AdmissionRow } from '../../../src/domain/settings/policy.js';
import { OptionalRepositoryName } from '../../../src/domain/settings/values.js';
import type { Plugin } from '../../../src/ports/plugin.js';

const Settings = z.object({
  enabled: z.boolean().default(true),
  config: z
    .object({
      repository: OptionalRepositoryName.describe('As example:owner/name.'),
      pollSeconds: z.number().positive().default(0.2).describe('Seconds between two readings of the folder.'),
      signature: z.string().default('Sent by an agent.').describe('The last line of every message.'),
    })
    .prefault({}),
});
export type Settings = z.infer<typeof Settings>;

/** A Source and a Forge on a folder of JSON files and bare git repositories. `docs/plugins.md` explains it. */
export const example: Plugin<Settings> = {
  name: 'example',
  variables: { EXAMPLE_FOLDER: {}, EXAMPLE_TOKEN: { secret: true }, EXAMPLE_REPOSITORY: {} },
  requires: ['EXAMPLE_FOLDER', 'EXAMPLE_TOKEN'],
  source: {
    settings: Settings,
    admission: z.object({ notes: AdmissionRow.prefault({}) }),
    allowedVariable: 'EXAMPLE_ALLOWED',
    seeds: { 'config.repository': 'EXAMPLE_REPOSITORY' },
  },
  panel: {
    title: ['Shared folder', '共享文件夹'],
    fields: {
      pollSeconds: ['Reading interval', '读取间隔', '两次读取文件夹之间的秒数。'],
      signature: ['Closing line', '结尾语', '每条消息的最后一行。'],
    },
  },
  async connect(context) {
    const { Folder } = await import('./folder.js');
    const { createSource } = await import('./source.js');
    const { createForge } = await import('./forge.js');
    const folder = new Folder(context.env.EXAMPLE_FOLDER ?? '', context.env.EXAMPLE_TOKEN ?? '');
    return {
      source: createSource(folder, context),
      forge: createForge(folder, context),
      doctor: async () => `The folder holds ${(await folder.read('messages')).length} messages.`,
    };
  },
};
