import { z } from 'zod';
import { OptionalRepositoryName } from '../github/settings.js';

const Chat = z.object({
  chatId: z.string().trim().min(1),
  name: z.string().trim().default(''),
  listen: z.boolean().default(false).describe('Assess messages that do not address the agent.'),
  repository: OptionalRepositoryName.describe('The repository for this chat’s work, if not the main one.'),
});

export const FeishuSettings = z.object({
  enabled: z.boolean().default(true),
  config: z
    .object({
      chats: z.array(Chat).default([]).describe('Group chats with an admission row of their own.'),
      directMessages: z.boolean().default(true).describe('Read direct messages.'),
      otherChats: z.boolean().default(false).describe('Read mentions in chats that are not listed.'),
    })
    .prefault({}),
});
export type FeishuSettings = z.infer<typeof FeishuSettings>;
