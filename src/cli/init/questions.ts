import * as clack from '@clack/prompts';
import { PermanentError } from '../../domain/errors.js';
import type { Prompts } from '../../ports/plugin-setup.js';

function unlessCancelled<Answer>(answer: Answer): Exclude<Answer, symbol> {
  if (clack.isCancel(answer))
    throw new PermanentError('Stopped. The steps that passed are in .env; run init again to go on.');
  return answer as Exclude<Answer, symbol>;
}

const NEEDED = 'This is needed.';

export const prompts: Prompts = {
  async text({ message, current, optional }) {
    const validate = (value?: string) => (optional || value?.trim() ? undefined : NEEDED);
    return unlessCancelled(await clack.text({ message, initialValue: current, validate })).trim();
  },
  async secret({ message, current, optional }) {
    const validate = (value?: string) => (optional || current || value?.trim() ? undefined : NEEDED);
    const question = current ? `${message} (Enter keeps the one that is set)` : message;
    return unlessCancelled(await clack.password({ message: question, validate }))?.trim() || current || '';
  },
  yesNo: async (message, initialValue) => unlessCancelled(await clack.confirm({ message, initialValue })),
  choice: async (message, options, initialValue) =>
    unlessCancelled(await clack.select({ message, options, initialValue })),
  say: (message) => clack.log.info(message),
};
