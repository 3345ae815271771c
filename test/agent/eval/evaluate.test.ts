import { expect, test } from '@jest/globals';
import { evaluate } from '../../../src/agent/eval/evaluate.js';
import { accept } from '../../support/model.js';
import { message, policy, SENDERS, THREAD } from '../../support/triggers.js';
import { never } from '../../workspace/site.js';
import { Rig } from '../rig.js';

/** Evaluates an explicit request on a Thread that has got a Ticket after it was written. */
async function evaluated({ candidate = {}, fields = {}, sender = 'allowed' }) {
  const rig = await (await Rig.start()).ask([]);
  await rig.store.subscriptions.add(rig.ticket, THREAD, 'own');
  const request = message({ addressee: 'agent', ...fields });
  await rig.store.triggers.add([request]);
  rig.model.router = () => accept('typo');
  const roster = { policy: policy({ mode: 'off' }), senders: async () => [SENDERS[sender]] };
  const admitted = { key: 'm1', thread: THREAD, triggers: ['m1'], strength: 'explicit', purpose: 'start' };
  const { checked } = await evaluate(rig.services, roster, { ...admitted, ...candidate }, [request], never);
  return { ...checked, modelCalls: rig.model.requests.length };
}

test('a request that is evaluated again gets no second Ticket, and its Decision names the first', async () => {
  expect(await evaluated({ candidate: { again: true } })).toMatchObject({
    decision: 'ignore',
    tickets: [1],
    reason: expect.stringContaining('Ticket 1'),
    modelCalls: 0,
  });
});

test('one that waited for the model goes to the Ticket that its Thread has got', async () => {
  const candidate = { again: true, automatic: true };
  expect(await evaluated({ candidate })).toMatchObject({ decision: 'attach', tickets: [1] });
});

test('what that Ticket handed back can still become a Ticket', async () => {
  const handedBack = { candidate: { again: true }, fields: { handedBackBy: 1 } };
  expect(await evaluated(handedBack)).toMatchObject({ decision: 'accept' });
});

test('a sender who left the list after the 👀 gets one line', async () => {
  expect(await evaluated({ sender: 'stranger' })).toMatchObject({ decision: 'ignore', line: expect.any(String) });
});
