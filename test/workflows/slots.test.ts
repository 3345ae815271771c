import { expect, test } from '@jest/globals';
import { report } from '../support/model.js';
import { until } from '../support/until.js';
import { useAgent } from './agent.js';

const agent = useAgent();

/** A Ticket that holds the only slot until `gate` opens. */
async function holdTheSlot() {
  await agent.configure('executor', { maxWorkers: 1 });
  const gate = agent.gate();
  const ticket = await agent.ask([() => gate.opened.then(() => report('ready'))]);
  await until('it is at work', () => ticket.requests.length, 60);
  return { ticket, gate };
}

test('the queue keeps its order when the slots and a queued Ticket are started again', async () => {
  // The oldest Ticket joins the queue last, so the order is not that of the numbers.
  const oldest = await agent.ask([report('blocked'), report('ready')]);
  await oldest.reaches('blocked');
  const { ticket: first, gate } = await holdTheSlot();
  const second = await agent.ask([report('ready')]);
  await second.reaches('queued');
  const third = await agent.ask([report('ready')]);
  await third.reaches('queued');
  await agent.control.retry(oldest.id);
  await oldest.reaches('queued');

  await agent.client.workflow.getHandle('slots').terminate();
  await agent.startMissingSingletons();
  await agent.control.recover(second.id);
  gate.open();

  const tickets = [first, second, third, oldest];
  for (const ticket of tickets) await ticket.reaches('completed');
  const order = agent.model.of('executor').map(({ name }) => name);
  expect(order.slice(-4)).toEqual(tickets.map(({ name }) => name));
  expect(await agent.store.checkpoints.claimants()).toEqual([]);
});

test('the slot of a Ticket that is stopped at work goes to the next', async () => {
  const { ticket } = await holdTheSlot();
  const next = await agent.ask([report('ready')]);
  await next.reaches('queued');
  await agent.control.stop(ticket.id);
  await next.reaches('completed');
  expect(await agent.store.checkpoints.claimants()).toEqual([]);
});

test('the slot of a Ticket that is stopped between its grant and its turn goes to the next', async () => {
  const { gate } = await holdTheSlot();
  const granted = await agent.ask([report('ready')]);
  await granted.reaches('queued');
  const next = await agent.ask([report('ready')]);
  await next.reaches('queued');
  const reading = agent.hold('readInputs', (id) => id === granted.id);
  gate.open();
  await until('the grant', async () => (await agent.store.checkpoints.readStopAndGrant(granted.id)).granted !== null);
  await agent.control.stop(granted.id);
  reading.release();

  await Promise.all([granted.reaches('stopped'), next.reaches('completed')]);
  expect([granted.requests, await agent.store.checkpoints.claimants()]).toEqual([[], []]);
});

test('a slot that is given up as its Ticket’s run is replaced goes to the next', async () => {
  const sendMissedSignals = await agent.leaderRound('send missed signals');
  const { ticket, gate } = await holdTheSlot();
  const next = await agent.ask([report('ready')]);
  await next.reaches('queued');
  // The first run never gets to say that its slot is free.
  const { runId } = await ticket.handle.describe();
  let wasLost = false;
  agent.overrides.notifySlots = (proceed, { info }) => {
    if (info.workflowExecution.runId !== runId) return proceed();
    wasLost = true;
    return agent.gate().opened;
  };
  gate.open();
  await until('it has saved', () => wasLost);
  await agent.control.recover(ticket.id);
  expect(await ticket.handle.result()).toBe('completed');
  await sendMissedSignals();
  await next.reaches('completed');
});
