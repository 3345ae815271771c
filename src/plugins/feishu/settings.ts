import { z } from 'zod';
import { AdmissionRow } from '../../domain/settings/policy.js';
import { OptionalRepositoryName } from '../../domain/settings/values.js';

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

const row = AdmissionRow.prefault({});

/** Each listed chat may have a row of its own, under its id. */
export const Admission = z
  .object({ other: row, direct: row })
  .catchall(AdmissionRow)
  .meta({ propertyNames: { pattern: '^(other$|direct$|oc_)' } });

export const FIELD_WORDS = {
  chats: ['Chats', '群聊', '在准入表中有独立一行的群聊。'],
  chatId: ['Chat id', '群聊 ID'],
  'chats.repository': ['Repository', '仓库', '此群聊的工作所在的仓库；留空则为主仓库。'],
  listen: ['Listen', '旁听', '评估未提及智能体的消息。'],
  directMessages: ['Direct messages', '私聊', '读取私聊消息。'],
  otherChats: ['Other chats', '其他群聊', '读取未列出的群聊中的提及。'],
  other: ['Other chats', '其他群聊'],
  direct: ['Direct messages', '私聊'],
};
