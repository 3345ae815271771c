import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { grant, released, requested } from '../../src/domain/slots.js';

const OPEN = { maxWorkers: 2, closed: false, takesNew: true };
const EMPTY = { queue: [], holders: [] };
const request = (ticket, fields) => ({ ticket, key: `${ticket}:0`, followUp: false, isNew: true, ...fields });

function granted(slots, capacity = OPEN) {
  const next = grant(slots, capacity);
  return next ? granted(next.slots, capacity) : slots;
}

const holders = (requests, capacity) =>
  granted(requests.reduce(requested, EMPTY), capacity).holders.map(({ ticket }) => ticket);

test('slots go first come, first served, with one extra for a follow-up', () => {
  expect(
    holders([request(1), request(2), request(3), request(4, { followUp: true }), request(5, { followUp: true })]),
  ).toEqual([1, 2, 4]);
});

test('a Ticket that asks again keeps its place', () => {
  expect(holders([request(1), request(2), request(3), request(1)])).toEqual([1, 2]);
});

test('a pause grants nothing, and a full disk nothing new', () => {
  const requests = [request(1), request(2, { isNew: false })];
  expect([holders(requests, { ...OPEN, closed: true }), holders(requests, { ...OPEN, takesNew: false })]).toEqual([
    [],
    [2],
  ]);
});

test('in any order of requests and releases, no slot is overfull or idle', () => {
  const event = fc.tuple(fc.constantFrom('ask', 'follow', 'release'), fc.integer({ min: 1, max: 6 }));
  fc.assert(
    fc.property(fc.array(event, { size: 'medium' }), (events) => {
      let slots = EMPTY;
      for (const [index, [kind, ticket]] of events.entries()) {
        const asked = request(ticket, { key: String(index), followUp: kind === 'follow' });
        slots = granted(kind === 'release' ? released(slots, ticket) : requested(slots, asked));
        const regular = slots.holders.filter(({ extra }) => !extra).length;
        expect(slots.holders.length - regular).toBeLessThanOrEqual(1);
        expect(regular).toBe(Math.min(2, regular + slots.queue.length));
      }
    }),
    { seed: 3 },
  );
});
