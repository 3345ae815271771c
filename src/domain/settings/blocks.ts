import { z } from 'zod';
import { Memory } from '../lessons/lesson.js';
import { FeishuSettings } from '../../plugins/feishu/settings.js';
import { GitHubSettings } from '../../plugins/github/settings.js';
import { Limits } from './limits.js';
import { McpSettings } from './mcp.js';
import { ExecutorModelSettings, ModelSettings } from './model.js';
import { AcceptMode, PolicySettings } from './policy.js';
import { RetentionSettings } from './retention.js';
import { WorkspaceSettings } from './workspace.js';

const EvalSettings = z.object({
  mode: AcceptMode.default('observe').describe('What becomes of work that nobody asked the agent for.'),
  ...ModelSettings.shape,
  timeoutSeconds: z.number().positive().max(1800).default(60).describe('The time for each of three attempts.'),
});

const ExecutorSettings = z.object({
  ...ExecutorModelSettings.shape,
  maxWorkers: z.int().positive().max(1000).default(3).describe('Tickets that work at once.'),
  ...Limits.shape,
  ...WorkspaceSettings.shape,
  memory: Memory.default('on').describe('Learn lessons from feedback. With review, each needs approval.'),
  ...McpSettings.shape,
  publishForks: z.boolean().default(false).describe('Publish work on a fork’s pull request as a new pull request.'),
  hostLostSeconds: z.number().positive().default(600).describe('A host that is silent this long loses its Tickets.'),
});

/** Every settings block. Its schema gives the type, the validation, the defaults and the panel's form. */
export const BLOCKS = {
  policy: PolicySettings,
  eval: EvalSettings,
  executor: ExecutorSettings,
  'source:github': GitHubSettings,
  'source:feishu': FeishuSettings,
  retention: RetentionSettings,
};

export type BlockName = keyof typeof BLOCKS;
export type Settings = { [Name in BlockName]: z.infer<(typeof BLOCKS)[Name]> };

/** What the environment says of each block until that block is first saved. */
export type Seeds = { [Name in BlockName]?: z.input<(typeof BLOCKS)[Name]> };

export const BLOCK_NAMES = Object.keys(BLOCKS) as BlockName[];
