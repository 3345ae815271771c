import { messageOf } from '../../domain/errors.js';
import type { SetupProblem } from '../../domain/operations/health.js';
import { McpServers } from '../mcp/servers.js';
import type { Services } from '../services.js';
import { requestAnswer, type ModelAnswer } from './answer.js';
import { askModel } from './ask.js';
import { chooseModels, type Block, type Endpoint, type ModelServices } from './endpoint.js';
import { modelFailure, ModelError } from './errors.js';
import { awaitsOperator, forgetOtherModels, loadTroubles, loadModelProblem } from './health.js';
import { checkPrice } from './price.js';
import { buildExecutorProbe, GREETING, ROUTER_PROBE, appendResults } from './probe.js';
import { findTraits } from './providers.js';
import type { Question } from './request.js';

const LIST_MS = 15_000;
const ANSWER_MS = 60_000;
/** A server without a GPU takes minutes to read the Executor's prompt. */
const ROUND_TRIP_MS = 600_000;
/** A result of this many words does not fit the context that a server which cuts prompts has by default. */
const LONG_RESULT_WORDS = 6000;
const BLOCKS: Block[] = ['executor', 'eval'];

/** Aliases that answered. Setup is checked again and again, and each is paid for once. */
const confirmed = new Set<string>();

function problemOf(error: unknown, values: Record<string, string> = {}): SetupProblem {
  return {
    place: 'model',
    code: error instanceof ModelError ? error.code : 'unreachable',
    values,
    detail: messageOf(error),
  };
}

async function tryOut(
  services: ModelServices,
  endpoint: Endpoint,
  question: Question,
  ms: number,
): Promise<ModelAnswer> {
  const answer = await requestAnswer(services, endpoint, question, { signal: AbortSignal.timeout(ms) });
  await services.store.usage.add(answer.usage);
  await checkPrice(endpoint);
  return answer;
}

/** The provider's models. Many have no list, or keep it from some keys. */
async function listed(endpoint: Endpoint, { secrets }: ModelServices): Promise<string[]> {
  try {
    return (await endpoint.client.models.list({ timeout: LIST_MS })).data.flatMap(({ id }) => [
      id,
      id.replace(/:latest$/, ''),
    ]);
  } catch (error) {
    if ((error as { status?: number }).status) return [];
    throw modelFailure(error, endpoint, secrets);
  }
}

/** The first problem that `check` finds, asked once of each configured model. With `excuse`, one of a pair may be down. */
async function firstProblem(
  services: ModelServices,
  check: (endpoint: Endpoint) => Promise<unknown>,
  { excuse }: { excuse: boolean },
): Promise<SetupProblem | null> {
  const problems = new Map<string, Promise<SetupProblem | null>>();
  const checkOnce = async (endpoint: Endpoint) => {
    const { address, apiKeyVariable, api, model, reasoningEffort } = endpoint;
    const name = [address, apiKeyVariable, api, model, reasoningEffort].join();
    const problem =
      problems.get(name) ??
      check(endpoint).then(
        () => null,
        (error: unknown) => problemOf(error, { model }),
      );
    problems.set(name, problem);
    return problem;
  };
  try {
    for (const block of BLOCKS) {
      const { first, fallback } = (await chooseModels(services, block)).open();
      const found = await Promise.all((fallback ? [first, fallback()] : [first]).map(checkOnce));
      const excused = excuse && found.includes(null);
      const problem = found.find((each) => each && !(excused && each.code === 'unreachable'));
      if (problem) return problem;
    }
    return null;
  } catch (error) {
    if (error instanceof ModelError) return problemOf(error);
    throw error;
  }
}

/** Asks a block's model as its work would, which also sets its health. */
async function works(services: ModelServices, block: Block): Promise<boolean> {
  const question = block === 'eval' ? ROUTER_PROBE : await buildExecutorProbe(services);
  const attempt = { signal: AbortSignal.timeout(block === 'eval' ? ANSWER_MS : ROUND_TRIP_MS) };
  const answer = await askModel(services, block, question, attempt).catch(() => undefined);
  if (answer) await services.store.usage.add(answer.usage);
  return answer !== undefined;
}

async function configuredModels(services: ModelServices): Promise<{ block: Block; name: string }[]> {
  return Promise.all(BLOCKS.map(async (block) => ({ block, name: (await chooseModels(services, block)).name })));
}

/** Whether the Executor's and the router's models answer a real request: a list of models hides an empty balance. */
export async function probeModels(services: ModelServices): Promise<boolean> {
  const [models, troubles] = await Promise.all([configuredModels(services), loadTroubles(services.store)]);
  // A refusal is free, so the model that failed is asked first, and the other is not paid again and again.
  const hasFailed = ({ name }: { name: string }) => Number(troubles[name]?.state === 'error');
  for (const { block } of models.toSorted((a, b) => hasFailed(b) - hasFailed(a))) {
    if (!(await works(services, block))) return false;
  }
  return true;
}

/**
 * The first thing wrong with the Executor's and the router's models. It is free for a model that its provider lists,
 * unless that model has stopped working, or a budget in money needs to know whether its answers name their cost.
 */
export async function checkModels(services: ModelServices): Promise<SetupProblem | null> {
  const { store } = services;
  const models = await configuredModels(services);
  await forgetOtherModels(
    store,
    models.map(({ name }) => name),
  );
  const problem = await firstProblem(
    services,
    async (endpoint) => {
      const name = `${endpoint.address} ${endpoint.model}`;
      const known = await listed(endpoint, services);
      if (!(await checkPrice(endpoint)))
        await tryOut(services, endpoint, await buildExecutorProbe(services), ROUND_TRIP_MS);
      else if (!known.includes(endpoint.model) && !(known.length && confirmed.has(name)))
        await tryOut(services, endpoint, GREETING, ANSWER_MS);
      confirmed.add(name);
    },
    { excuse: true },
  );
  if (problem) return problem;
  const troubles = await loadTroubles(store);
  for (const { block, name } of models) if (awaitsOperator(troubles[name])) await works(services, block);
  return loadModelProblem(store);
}

/** Has each configured model make a tool call, read its result and answer again, in the Executor's own request. */
export async function checkRoundTrips(services: Services): Promise<{ problem: SetupProblem | null; models: string[] }> {
  const mcp = new McpServers(services);
  const mcpTools = await mcp
    .tools((await services.store.settings.get('executor')).mcpServers)
    .finally(() => mcp.close());
  const question = await buildExecutorProbe(services, mcpTools);
  const models = new Set<string>();

  async function roundTrip(endpoint: Endpoint): Promise<void> {
    models.add(endpoint.model);
    const answer = await tryOut(services, endpoint, question, ROUND_TRIP_MS);
    if (!answer.calls.length) {
      throw new ModelError(
        'noToolCall',
        `${endpoint.model} answered without calling the tool that it was asked to call. Choose a model that can use tools.`,
      );
    }
    const result = findTraits(endpoint).cutsPrompts ? 'okay '.repeat(LONG_RESULT_WORDS) : 'ok';
    await tryOut(services, endpoint, appendResults(question, answer, result), ROUND_TRIP_MS);
  }

  return { problem: await firstProblem(services, roundTrip, { excuse: false }), models: [...models] };
}
