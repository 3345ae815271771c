import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { callName, type CallRef } from '../../domain/executor/step.js';
import { entryKey } from '../../domain/executor/transcript.js';
import type { Services } from '../services.js';

/** What the Executor said in a stored `reply` or `report` call. Retention may have removed the call. */
export async function findSpokenText({ store }: Pick<Services, 'store'>, ref: CallRef): Promise<string | undefined> {
  const answer = (await store.transcripts.get(ref, entryKey.answer(ref.step)))?.entry;
  const call = answer?.role === 'assistant' ? answer.calls[ref.index] : undefined;
  return (
    call &&
    z
      .string()
      .trim()
      .parse(JSON.parse(call.arguments)[call.name === 'reply' ? 'text' : 'summary'])
  );
}

export async function loadSpokenText(services: Pick<Services, 'store'>, ref: CallRef): Promise<string> {
  const text = await findSpokenText(services, ref);
  if (text === undefined) throw new PermanentError(`Ticket ${ref.ticket} has no stored call ${callName(ref)}.`);
  return text;
}
