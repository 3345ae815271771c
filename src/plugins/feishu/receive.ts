import { Serial } from '../../domain/serial.js';
import type { Message } from '../../domain/trigger/trigger.js';
import { chatUrl } from './app.js';
import { readContent } from './content.js';
import { threadKey, triggerId, type ChatMessage } from './message.js';
import type { Services } from './services.js';
import type { FeishuSettings } from './settings.js';

export type Receive = (message: ChatMessage, direct: boolean) => Promise<void>;
type Scope = Pick<Message, 'scope' | 'observed' | 'repository'>;

/** A chat's row of the admission table, if the settings let the agent read there. */
function findScope({ config }: FeishuSettings, chat: string, direct: boolean): Scope | undefined {
  if (direct) return config.directMessages ? { scope: 'direct', observed: false, repository: '' } : undefined;
  const listed = config.chats.find(({ chatId }) => chatId === chat);
  if (listed) return { scope: chat, observed: listed.listen, repository: listed.repository };
  return config.otherChats ? { scope: 'other', observed: false, repository: '' } : undefined;
}

/** Stores each message written after `start` that may matter as a Trigger, each chat’s in the order given. */
export function createReceiver(services: Services, start: number): Receive {
  const { api, people, threads, intake, log } = services;

  async function store(message: ChatMessage, direct: boolean): Promise<void> {
    const { id, chat, root } = message;
    // Added again, as the router may not have been told the first time.
    const known = await intake.find(triggerId(id));
    if (known) return intake.add([known]);

    const agent = await people.agent();
    const content = readContent(message, agent);
    if (!content || agent.includes(message.sender.id)) return;
    const addressed = direct || content.addressee === 'agent';
    const scope = findScope(await services.settings(), chat, direct);
    // This line is where an operator finds the ids for the settings.
    if (addressed) log.info({ chat, sender: message.sender.id, read: !!scope }, 'A Feishu message addressed the agent');
    // Unaddressed talk that replies to nothing cannot be a follow-up, so it is kept only where it is observed.
    if (!scope || !(addressed || root || scope.observed)) return;

    const repository = await services.repository(scope.repository);
    const thread = await (direct ? threads.placeDirect(message, repository) : threads.find(message));
    await intake.add([
      {
        ...scope,
        id: triggerId(id),
        kind: thread === threadKey(chat, id) ? 'opened' : 'comment',
        thread,
        repository,
        sender: await people.sender(message),
        addressee: addressed ? 'agent' : content.addressee,
        // Nobody mentions the agent in a direct chat, yet a plain "stop" there must read as one does elsewhere.
        text: direct && content.addressee !== 'agent' ? `@agent ${content.text}` : content.text,
        url: chatUrl(api.app, chat),
        at: new Date(message.at).toISOString(),
        ref: { message: id, ...(root && { root }) },
      },
    ]);
  }

  const chats = new Serial();
  return async (message, direct) => {
    if (message.at >= start) await chats.run(message.chat, () => store(message, direct));
  };
}
