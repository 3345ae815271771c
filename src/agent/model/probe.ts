/** The requests that test a model. */
import { z } from 'zod';
import { normalizeCalls } from '../../domain/executor/calls.js';
import { MAIN_TRANSCRIPT } from '../../domain/executor/step.js';
import type { AnswerEntry, Entry } from '../../domain/executor/transcript.js';
import { buildSystemPrompt } from '../executor/system-prompt.js';
import { TOOLS } from '../tools/list.js';
import type { ModelServices } from './endpoint.js';
import type { Question } from './question.js';

const userSays = (text: string): Entry[] => [{ role: 'user', text }];

export const GREETING: Question = { system: 'This is a check of the setup.', entries: userSays('Say OK.'), tools: [] };

export const ROUTER_PROBE: Question = {
  ...GREETING,
  entries: userSays('Call the tool `decide` with ok set to true.'),
  tools: [{ name: 'decide', description: 'Says whether the setup works.', parameters: z.object({ ok: z.boolean() }) }],
};

/** A Ticket's first request, with a task that takes one call. Nothing that the model calls is run. */
export async function buildExecutorProbe({ store }: Pick<ModelServices, 'store'>, tools = TOOLS): Promise<Question> {
  return {
    system: buildSystemPrompt(MAIN_TRANSCRIPT, (await store.instructions.latest()).config, []),
    entries: userSays(
      'This is a check of the setup. Call the tool `bash` with the command `echo ok`, then report `ready`.',
    ),
    tools,
    continues: true,
  };
}

/** The request that follows `answer`, with `result` for each of its calls. */
export function appendResults(question: Question, answer: AnswerEntry, result: string): Question {
  const calls = normalizeCalls(answer.calls);
  const results = calls.map(({ id }): Entry => ({ role: 'tool', callId: id, text: result, outcome: {} }));
  return { ...question, entries: [...question.entries, { ...answer, calls }, ...results] };
}
