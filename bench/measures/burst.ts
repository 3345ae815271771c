import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ANA, BOT, FeishuStandIn, TEAM } from '../../test/support/feishu.js';
import { bash, decide, report } from '../../test/support/model.js';
import { until, type World } from '../../test/support/world.js';
import { warmUp, withWorld } from '../bench-world.js';
import { percentile, range, ratio, shown, type Measure } from '../figure.js';

const SLOTS = 3;
const MESSAGES_PER_REQUEST = 15;
const GAP_MS = 100;

interface Request {
  name: string;
  sentAt: number;
  workMs: number;
}

/** How long each would take from its message to its end, first come first served, if nothing else took any time. */
function idealTimes(requests: Request[]): number[] {
  const freeAt = range(SLOTS).map(() => 0);
  return requests.map(({ sentAt, workMs }) => {
    freeAt.sort((a, b) => a - b);
    freeAt[0] = Math.max(freeAt[0]!, sentAt) + workMs;
    return freeAt[0] - sentAt;
  });
}

/** Of every 15 messages one is a request, four are failed checks, and the rest is talk. */
async function send({ github, model }: World, chat: FeishuStandIn, count: number, meanMs: number): Promise<Request[]> {
  const requests: Request[] = [];
  const began = performance.now();
  for (const index of range(count * MESSAGES_PER_REQUEST)) {
    await sleep(began + index * GAP_MS - performance.now());
    const place = index % MESSAGES_PER_REQUEST;
    if (place === 0) {
      // From half the mean to one and a half times it, in a fixed shuffle.
      const workMs = meanMs * (0.5 + ((requests.length * 7) % count) / (count - 1));
      const name = `request-${index}`;
      const steps = [bash('ls'), () => sleep(workMs, report('ready', `Finished ${name}.`))];
      requests.push({ name, sentAt: Date.now(), workMs });
      await chat.say(`<@${BOT}> please take this on ${model.script(name, steps)}`);
    } else if (place % 3 === 0) github.finishCheck('main', { name: `test-${index}`, conclusion: 'failure' });
    else await chat.say(`Some talk that asks for nothing, number ${index}.`);
  }
  return requests;
}

/** A busy chat and a noisy CI, all of which goes to Eval, with simulated work for the requests among them. */
export const burst: Measure = async (size) => {
  const chat = await FeishuStandIn.start();
  const options = { env: { ...chat.env, SUPERAGENT_FEISHU_ALLOWED: ANA }, executor: { maxWorkers: SLOTS } };
  return withWorld(options, async (world) => {
    await world.configure('source:feishu', ({ config }) => (config.chats = [{ chatId: TEAM, listen: true }]));
    await world.configure('source:github', ({ config }) => (config.observeCi = true));
    await world.configure('policy', ({ sources }) => (sources.github.admission.ci.unlistedUnaddressed = 'inferred'));
    await warmUp(world, size(50, 1));
    await until('the chat is connected', () => chat.connected);
    // The router is also shown earlier requests, as context. The message to judge comes last.
    const scripted = world.model.router;
    world.model.router = (request) => (request.text.slice(-300).includes('[[') ? scripted(request) : decide('ignore'));
    const evalsBefore = world.model.of('router').length;

    const [count, meanMs] = [size(20, 4), size(12_000, 1000)];
    const requests = await send(world, chat, count, meanMs);
    const answerTo = ({ name }: Request) => chat.sent.find(({ text }) => text.includes(`Finished ${name}.`));
    await until('every request is answered', () => requests.every(answerTo), 300);
    assert.equal((await world.tickets()).length, count + 1, 'only the requests and the warm-up are Tickets');

    const times = requests.map((request) => Number(answerTo(request).create_time) - request.sentAt);
    const ideal = idealTimes(requests);
    const [ours, best] = [percentile(times, 0.95), percentile(ideal, 0.95)];
    return {
      figures: [
        {
          label: '20 requests in 300 messages: p95 to finish, beside the ideal',
          ...ratio(times, ideal),
          value: ours / best,
          target: { most: 1.05 },
          behind: `${shown(ours / 1000, 1)} s, ${shown(best / 1000, 1)} s`,
        },
      ],
      notes: [`The messages cost ${world.model.of('router').length - evalsBefore} calls of the router model.`],
    };
  }).finally(() => chat.close());
};
