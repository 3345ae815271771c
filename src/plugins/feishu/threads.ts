import { z } from 'zod';
import type { Intake } from '../../ports/source.js';
import { threadKey, triggerId, type FeishuMessage } from './message.js';

/** How long a direct conversation with no live Ticket stays open after its last message. */
const PAUSE_MS = 30 * 60_000;

const DIRECT_CHATS = 'feishu:direct';
const Chats = z.array(z.string()).catch([]);
const Conversation = z.object({ thread: z.string(), at: z.number() }).optional().catch(undefined);

/**
 * Which Thread a message belongs to. In a group that is its topic or reply chain. In a direct chat people do not
 * quote what they answer, so there a plain message carries on the conversation that is under way.
 */
export class Threads {
  constructor(private readonly intake: Intake) {}

  /** The Thread of a stored message, or of the message that it replies to. */
  async find({ id, chat, root = id }: FeishuMessage): Promise<string> {
    const placed = (await this.intake.find(triggerId(root)))?.thread ?? (await this.intake.cursor(`feishu:at:${root}`));
    return typeof placed === 'string' ? placed : threadKey(chat, root);
  }

  /** Ties a message that the agent had to post on its own to the Thread that it was meant for. */
  linkMessage(messageId: string, thread: string): Promise<void> {
    return this.intake.saveCursor(`feishu:at:${messageId}`, thread);
  }

  /** Chooses the Thread for a new message in a direct chat. */
  async placeDirect(message: FeishuMessage, repository: string): Promise<string> {
    const chats = await this.directChats();
    if (!chats.includes(message.chat)) await this.intake.saveCursor(DIRECT_CHATS, [...chats, message.chat]);
    const thread = (!message.root && (await this.#findOpenThread(message, repository))) || (await this.find(message));
    await this.recordLatest(message.chat, thread, message.at);
    return thread;
  }

  /** Notes the latest message of a direct chat, whoever wrote it. */
  async recordLatest(chat: string, thread: string, at: number): Promise<void> {
    const last = await this.#conversation(chat);
    if (!last || last.at <= at) await this.intake.saveCursor(`${DIRECT_CHATS}:${chat}`, { thread, at });
  }

  /** Feishu has no list of a bot's direct chats, so those that were seen are remembered. */
  async directChats(): Promise<string[]> {
    return Chats.parse(await this.intake.cursor(DIRECT_CHATS));
  }

  async #conversation(chat: string): Promise<z.infer<typeof Conversation>> {
    return Conversation.parse(await this.intake.cursor(`${DIRECT_CHATS}:${chat}`));
  }

  async #findOpenThread({ chat, at }: FeishuMessage, repository: string): Promise<string | undefined> {
    const last = await this.#conversation(chat);
    if (!last || at - last.at < PAUSE_MS) return last?.thread;
    return (await this.intake.followed(repository, [last.thread]))[0]?.thread;
  }
}
