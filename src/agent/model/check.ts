import { z } from 'zod';
import { messageOf } from '../../domain/failure.js';
import type { SetupProblem } from '../../domain/health.js';
import { ask } from './ask.js';
import { modelsFor, type Endpoint, type ModelParts } from './endpoint.js';
import { modelFailure, ModelRefusal } from './errors.js';
import type { Question } from './request.js';
import { streamAnswer } from './stream.js';

const LIST_MS = 15_000;
const ANSWER_MS = 60_000;

const greeting: Question = {
  system: 'This is a set-up check.',
  entries: [{ role: 'user', text: 'Say OK.' }],
  tools: [],
};
const toolProbe: Question = {
  ...greeting,
  entries: [{ role: 'user', text: 'Call the tool `decide` with ok set to true.' }],
  tools: [{ name: 'decide', description: 'Says whether the set-up works.', parameters: z.object({ ok: z.boolean() }) }],
};

/** Aliases that answered. Setup is checked again and again, and each is paid for once. */
const confirmed = new Set<string>();

function problemOf(error: unknown, values: Record<string, string> = {}): SetupProblem {
  return {
    place: 'model',
    code: error instanceof ModelRefusal ? error.code : 'unreachable',
    values,
    detail: messageOf(error),
  };
}

/** The provider's models. Many have no list, or keep it from some keys. */
async function listed(endpoint: Endpoint, { secrets }: ModelParts): Promise<string[]> {
  try {
    return (await endpoint.client.models.list({ timeout: LIST_MS })).data.map(({ id }) => id);
  } catch (error) {
    if ((error as { status?: number }).status) return [];
    throw modelFailure(error, endpoint, secrets);
  }
}

async function check(parts: ModelParts, endpoint: Endpoint, toolCall: boolean): Promise<SetupProblem | null> {
  const { model, client } = endpoint;
  const name = `${client.baseURL} ${model}`;
  try {
    const known = await listed(endpoint, parts);
    if (!toolCall && (known.includes(model) || (known.length && confirmed.has(name)))) return null;
    const question = toolCall ? toolProbe : greeting;
    const answer = await streamAnswer(endpoint, question, parts.secrets, AbortSignal.timeout(ANSWER_MS));
    await parts.store.usage.add(answer.usage);
    confirmed.add(name);
    if (!toolCall || answer.calls.length) return null;
    const detail = `${model} answered without calling the tool that it was asked to call. Choose a model that can use tools.`;
    return { place: 'model', code: 'noToolCall', values: { model }, detail };
  } catch (error) {
    return problemOf(error, { model });
  }
}

/** The first thing wrong with the Executor's and the router's models. With `toolCall`, each must make a real one. */
export async function checkModels(parts: ModelParts, { toolCall = false } = {}): Promise<SetupProblem | null> {
  const problems = new Map<string, Promise<SetupProblem | null>>();
  const checkOnce = (endpoint: Endpoint) => {
    const name = [endpoint.client.baseURL, endpoint.apiKeyVariable, endpoint.api, endpoint.model].join();
    if (!problems.has(name)) problems.set(name, check(parts, endpoint, toolCall));
    return problems.get(name);
  };
  try {
    for (const { first, fallback } of [await modelsFor(parts, 'executor'), await modelsFor(parts, 'eval')]) {
      const found = await Promise.all((fallback ? [first, fallback()] : [first]).map(async (each) => checkOnce(each)));
      // One of a pair being down is what the pair is for.
      const excused = !toolCall && found.includes(null);
      const problem = found.find((each) => each && !(excused && each.code === 'unreachable'));
      if (problem) return problem;
    }
    return null;
  } catch (error) {
    if (error instanceof ModelRefusal) return problemOf(error);
    throw error;
  }
}

/** Whether the Executor's and the router's models answer a real request: a list of models hides an empty balance. */
export async function modelsWork(parts: ModelParts): Promise<boolean> {
  try {
    for (const block of ['executor', 'eval'] as const) {
      const answer = await ask(await modelsFor(parts, block), greeting, parts.secrets, AbortSignal.timeout(ANSWER_MS));
      await parts.store.usage.add(answer.usage);
    }
  } catch (error) {
    const { code, detail } = problemOf(error);
    await parts.store.status.setHealth('model', { state: 'error', code, detail });
    return false;
  }
  await parts.store.status.setHealth('model', { state: 'running' });
  return true;
}
