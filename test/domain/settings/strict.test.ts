import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { z } from 'zod';
import { Instructions } from '../../../src/domain/executor/instructions.js';
import { parseStrictly } from '../../../src/domain/settings/strict.js';
import { BLOCKS } from '../../support/store.js';

function refused(schema, value) {
  try {
    parseStrictly(schema, value);
    return [];
  } catch (error) {
    return error.issues.map(({ path }) => path.join('.'));
  }
}

test.each([
  [BLOCKS.policy, { sources: { github: { allowed: [{ id: 'a', nmae: 'A' }] } } }, 'sources.github.allowed.0.nmae'],
  [BLOCKS.policy, { sources: { feishu: { admission: { othr: {} } } } }, 'sources.feishu.admission.othr'],
  [BLOCKS.policy, { sources: { feishu: { admission: { oc_1: { cell: 1 } } } } }, 'sources.feishu.admission.oc_1.cell'],
  [BLOCKS.executor, { mcpServers: { docs: { command: 'a', tools: [], arg: [] } } }, 'mcpServers.docs.arg'],
  [BLOCKS.executor, { fallback: { modle: 'a' }, env: { ANY_NAME: 'a' } }, 'fallback.modle'],
  [BLOCKS.eval, JSON.parse('{"__proto__": {}}'), '__proto__'],
  [BLOCKS.eval, { constructor: 1 }, 'constructor'],
  [Instructions, { sections: { delivry: 'a' } }, 'sections.delivry'],
  [z.object({ a: z.object({ b: z.number().optional() }).nullable() }), { a: { c: 1 } }, 'a.c'],
  [z.union([z.object({ a: z.number() }), z.object({ b: z.number() })]), { b: 1, c: 1 }, 'c'],
])('case %#: only the unknown key is named', (schema, value, path) => expect(refused(schema, value)).toEqual([path]));

test('a key that is added anywhere in a block is refused by name, or else kept', () => {
  const objectsIn = (value) =>
    typeof value === 'object' && value
      ? [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(objectsIn)]
      : [];
  const property = fc.property(fc.constantFrom(...Object.values(BLOCKS), Instructions), fc.nat(), (schema, place) => {
    const value = structuredClone(schema.parse({}));
    expect(refused(schema, value)).toEqual([]);
    const objects = objectsIn(value);
    objects[place % objects.length].MISSPELT = 'a';
    const named = refused(schema, value);
    expect(JSON.stringify(named.length ? named : parseStrictly(schema, value))).toContain('MISSPELT');
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
