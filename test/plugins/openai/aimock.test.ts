// Both clients against a server that nobody here wrote.
import { LLMock } from '@copilotkit/aimock';
import { describe, expect, test } from '@jest/globals';
import { askModel } from '../../../src/agent/model/ask.js';
import { checkRoundTrips } from '../../../src/agent/model/check.js';
import { GREETING } from '../../../src/agent/model/probe.js';
import { modelServices } from '../../agent/model/provider.js';
import { Rig } from '../../agent/rig.js';
import { afterTest, never } from '../../workspace/site.js';

const ARGUMENTS = JSON.stringify({ status: 'progress', summary: 'Half way 😀' });
const CALLS = [{ id: 'call_1', name: 'report', arguments: ARGUMENTS }];

describe.each(['chat', 'responses'])('through aimock’s %s API', (api) => {
  async function start() {
    const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 3 });
    const settings = { api, baseUrl: `${await mock.start()}/v1` };
    afterTest(() => mock.stop());
    mock.onToolResult('call_1', { content: 'All done.' });
    const services = await modelServices(settings);
    return { mock, settings, services, greet: () => askModel(services, 'executor', GREETING, { signal: never }) };
  }

  test('a call and its result go through', async () => {
    const { mock, settings } = await start();
    mock.onMessage('Fix the typo', { reasoning: 'Let me think.', toolCalls: CALLS });
    const rig = await (await Rig.start({ settings })).ask([]);
    await rig.run(2);
    const [first, second] = await rig.entries('assistant');
    expect([first.calls, second.text]).toEqual([CALLS, 'All done.']);
    expect(JSON.stringify(first.reasoning)).toContain('Let me think.');
    expect(first.usage.inputTokens).toBeGreaterThan(0);
  });

  test('the doctor’s round trip passes', async () => {
    const { mock, services } = await start();
    mock.onMessage('check of the setup', { toolCalls: CALLS });
    expect([(await checkRoundTrips(services)).problem, mock.getRequests().length]).toEqual([null, 2]);
  });

  test('usage and the output limit are read', async () => {
    const { mock, greet } = await start();
    const usage = { prompt_tokens: 70, completion_tokens: 7, input_tokens: 70, output_tokens: 7 };
    mock.onMessage('Say OK', { content: 'O', finishReason: 'length', usage });
    expect(await greet()).toMatchObject({ text: 'O', cutShort: true, usage: { inputTokens: 70, outputTokens: 7 } });
  });

  test('a rate limit, a filter and a stream that breaks off are outages, and an empty balance is not', async () => {
    const { mock, greet } = await start();
    mock.nextRequestError(429, { message: 'Slow down.' });
    await expect(greet()).rejects.toMatchObject({ name: 'RetryableError', retryAfterMs: expect.any(Number) });
    mock.nextRequestError(429, { message: 'Quota.', code: 'insufficient_quota' });
    await expect(greet()).rejects.toMatchObject({ code: 'noBalance' });
    mock.onMessage('Say OK', { content: 'No.', finishReason: 'content_filter' });
    await expect(greet()).rejects.toThrow(/provider of worker-model/);
    mock.clearFixtures().onMessage('Say OK', { toolCalls: CALLS }, { truncateAfterChunks: 4, latency: 5 });
    await expect(greet()).rejects.toMatchObject({ name: 'RetryableError' });
  });
});
