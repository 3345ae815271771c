import type { CheckedVerdict } from '../../domain/eval/decision.js';
import type { Standing } from '../../domain/eval/gate.js';
import { ignored } from '../../domain/eval/verdict.js';
import { mayTeach, parseRememberCommand } from '../../domain/lessons/feedback.js';
import { LessonText, type NewLesson } from '../../domain/lessons/lesson.js';
import { extractOwnWords, QUOTED } from '../../domain/lessons/own-words.js';
import type { Trigger } from '../../domain/trigger/trigger.js';
import type { Roster } from '../eval/roster.js';
import { forgeFor, type Services } from '../services.js';
import { loadOthersTexts } from './others.js';

const NOT_OWN = 'A lesson cannot hold a quote, a code block or someone else’s words. Say it in your own.';

/** Whether an allowed person says `@agent remember: …`, and not `@colleague remember: ask @agent`. */
export async function isRememberCommand(
  services: Pick<Services, 'forges'>,
  trigger: Trigger,
  sender: Standing,
): Promise<boolean> {
  const asked = mayTeach(trigger, sender) && parseRememberCommand(trigger);
  if (!asked) return false;
  // In a chat the agent's name is `@agent`, and a direct message needs none.
  if (!asked.handle || asked.handle === 'agent') return true;
  const { login } = await forgeFor(services, trigger.repository).account();
  return asked.handle === login.replace(/\[bot\]$/, '').toLowerCase();
}

/** The lessons in `remember:` messages, and the one line that answers them. It asks no model, and stores nothing. */
export async function evaluateLessons(
  services: Pick<Services, 'sources' | 'store'>,
  roster: Roster,
  messages: [Trigger, ...Trigger[]],
): Promise<{ checked: CheckedVerdict; lessons?: NewLesson[] }> {
  const { memory } = await services.store.settings.get('executor');
  if (memory === 'off')
    return { checked: ignored('Memory is off.', 'Not stored: memory is off. An operator can turn it on.') };
  const othersBefore = await loadOthersTexts(services, roster, [messages[0].thread]);
  const pending = memory === 'review';
  const lessons: NewLesson[] = [];
  let problem: string | undefined;
  for (const message of messages) {
    if (!mayTeach(message, (await roster.senders(message))[0])) continue;
    const { repository, sender, url } = message;
    const words = await extractOwnWords(parseRememberCommand(message)?.text ?? '', othersBefore(message));
    const { data: text, error } = LessonText.safeParse(words);
    if (words.includes(QUOTED)) problem = NOT_OWN;
    else if (text) lessons.push({ repository, text, author: sender.login, url, pending });
    else problem = error?.issues[0]?.message;
  }
  if (!lessons.length)
    return { checked: ignored(problem ?? 'The sender is no longer allowed.', problem && `Not stored. ${problem}`) };
  const stored = pending ? 'Noted. New Tickets get it once it is approved.' : 'Noted. New Tickets here will know it.';
  const line = problem ? `Stored ${lessons.length} of ${messages.length}. ${problem}` : stored;
  return { checked: { ...ignored('An allowed person gave a lesson.', line), decision: 'remember' }, lessons };
}
