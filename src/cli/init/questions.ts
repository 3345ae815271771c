import * as clack from '@clack/prompts';
import { PermanentError } from '../../domain/errors.js';

export function answered<Answer>(answer: Answer): Exclude<Answer, symbol> {
  if (clack.isCancel(answer))
    throw new PermanentError('Stopped. The steps that passed are in .env; run init again to go on.');
  return answer as Exclude<Answer, symbol>;
}

interface Question {
  message: string;
  /** What is set now. */
  current: string | undefined;
  optional?: boolean;
}

const NEEDED = 'This is needed.';

export async function askText({ message, current, optional }: Question): Promise<string> {
  const validate = (value?: string) => (optional || value?.trim() ? undefined : NEEDED);
  return answered(await clack.text({ message, initialValue: current, validate })).trim();
}

export async function askSecret({ message, current, optional }: Question): Promise<string> {
  const validate = (value?: string) => (optional || current || value?.trim() ? undefined : NEEDED);
  const question = current ? `${message} (Enter keeps the one that is set)` : message;
  return answered(await clack.password({ message: question, validate }))?.trim() || current || '';
}

export async function askYesNo(message: string, initialValue: boolean): Promise<boolean> {
  return answered(await clack.confirm({ message, initialValue }));
}
