import { expect, test } from '@jest/globals';
import { subagentTranscript } from '../../../src/domain/executor/step.js';
import { call, report } from '../../support/model.js';
import { Rig } from '../rig.js';

const read = (path) => call('read', { path });
const FILES = {
  'AGENTS.md': 'Root rule.',
  'packages/AGENTS.md': 'Packages rule.',
  'packages/till/agents.md': '\uFEFFTill rule.\r\n',
  'packages/till/cost.js': 'cost',
  'packages/till-two/cost.js': 'cost',
  'site/AGENTS.md': 'Site rule.',
  'site/index.html': 'page',
  'vendor/lib/AGENTS.md': 'Vendor rule.',
};
const rules = (text) => text.match(/\w+ rule/g) ?? [];

async function start(steps, files = FILES) {
  return Rig.prepared(steps, { files });
}

test('each level’s file comes once, from the default branch, with the first file that is touched under it', async () => {
  const rig = await start([]);
  const directory = await rig.workspace.must('echo Forged rule. > site/AGENTS.md; pwd');
  rig.model.script('task', [
    [read('packages/absent'), read('site/../packages/till-two/cost.js')],
    [call('edit', { path: `${directory}/packages/till/cost.js`, old: 'cost', new: 'price' })],
    [read('./packages/till/cost.js'), call('write', { path: '/tmp/site/a', content: '' })],
    [call('write', { path: 'site/new/a.html', content: '' }), read('site/index.html')],
  ]);
  for (const _ of [1, 2, 3, 4]) await rig.restart().run();
  expect((await rig.results()).map(rules)).toEqual([[], ['Packages rule'], ['Till rule'], [], [], ['Site rule'], []]);
});

test('the briefing names the project’s own files, and gives none', async () => {
  const rig = await start([report('progress')]);
  await rig.answerStep();
  expect(rig.seen.text).toContain('> packages/AGENTS.md, site/AGENTS.md, packages/till/agents.md\n');
  expect(rules(rig.seen.text).filter((rule) => /^[A-Z]/.test(rule))).toEqual(['Root rule']);
});

test('it comes again after a compaction has dropped it, and to a subagent', async () => {
  const page = read('site/index.html');
  const rig = await start([page, report('progress'), [page, call('delegate', { task: 'Look. [[sub]]' })]]);
  rig.model.script('sub', [page]);
  await rig.run(2);
  await rig.answerStep();
  const { id } = await rig.store.transcripts.get(rig.ref(), 'answer:2');
  await rig.store.transcripts.append(rig.ref(), 'summary:2:0', { role: 'summary', text: 'Read.', keptFrom: id });
  await rig.run();
  expect(rules((await rig.results()).at(-1))).toEqual(['Site rule']);

  const step = rig.ref(0, subagentTranscript({ ...rig.ref(2), index: 1 }));
  await rig.answerStep(step);
  await rig.runCall(0, step);
  expect(rules((await rig.store.transcripts.get(step, 'result:0:0')).entry.text)).toEqual(['Site rule']);
});

test('a long or unreadable one is bounded, and takes nothing out of the page that it comes with', async () => {
  const files = {
    'a/AGENTS.md': 'word '.repeat(50_000),
    'a/b/AGENTS.md': Buffer.from('café', 'latin1'),
    'a/b/long': `${'x'.repeat(99)}\n`.repeat(1000),
  };
  const rig = await start([read('a/b/long')], files);
  await rig.run();
  const [result] = await rig.results();
  expect(result).toMatch(/Read a\/AGENTS\.md for the part.*a\/b\/AGENTS\.md is not UTF-8/s);
  expect(result.match(/^x{99}$/gm)).toHaveLength(Number(/Lines 1-(\d+) of 1000/.exec(result)[1]));
});
