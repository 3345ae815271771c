import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { queries } from '../../panel/src/app/api.js';
import { axisTop } from '../../panel/src/overview/scale.js';
import { findFieldWords } from '../../panel/src/settings/labels.js';
import { splitPatch } from '../../panel/src/tickets/patch.js';
import { toFormSchema } from '../../src/api/route.js';
import { Instructions } from '../../src/domain/executor/instructions.js';
import { PLUGINS } from '../../src/plugins/list.js';
import { BLOCKS } from '../support/store.js';

function* fieldsOf(schema, path = []) {
  for (const [key, field] of Object.entries(schema.properties ?? {})) {
    yield { path: [...path, key], field };
    yield* fieldsOf(field, [...path, key]);
  }
  const inner = [schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])].filter(Boolean);
  for (const part of inner) yield* fieldsOf(part, path);
}

test('every setting has its Chinese label and description, from the panel or its plug-in', () => {
  queries.setQueryData(['plugins'], { plugins: PLUGINS.map(({ name, panel }) => ({ name, ...panel })) });
  const fields = [...Object.values(BLOCKS), Instructions].flatMap((block) => [...fieldsOf(toFormSchema(block))]);
  const missing = fields.filter(({ path, field }) => !findFieldWords(path)?.[field.description ? 2 : 1]);
  expect(missing.map(({ path, field }) => `${path.join('.')}: ${field.description}`)).toEqual([]);
});

test('an axis holds its largest value, and its middle is a whole number', () => {
  const holds = (largest) => {
    const top = axisTop(largest);
    return top >= largest && top <= Math.max(2, 2 * largest) && Number.isInteger(top / 2);
  };
  fc.assert(fc.property(fc.nat(), holds), { seed: 7 });
  expect(axisTop(500, [60, 3600])).toBe(600);
});

test('a patch is split by file, and a changed line that looks like a header stays a changed line', () => {
  const patch = [
    'diff --git a/a b.sql b/a b.sql',
    '--- a/a b.sql',
    '+++ b/a b.sql',
    '@@ -1 +1 @@',
    '--- a comment',
    '+diff --git x',
    'diff --git a/logo.png b/logo.png',
    'Binary files differ',
    '',
  ];
  expect(splitPatch(patch.join('\n'))).toMatchObject([
    { name: 'a b.sql', lines: [{ kind: 'aside' }, { kind: 'removed' }, { kind: 'added' }] },
    { name: 'logo.png', lines: [{ text: 'Binary files differ' }] },
  ]);
});
