// Records the histories that replay.test.ts holds every later release to: `npx tsx test/workflows/record.ts <folder>`.
// Add a folder when workflow code changes. Never record over a released one.
import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { gzipSync } from 'node:zlib';
import { AGENT } from '../support/github/github.js';
import { bash, call, publish, reply, report } from '../support/model.js';
import { held, inWorld, revision, until, type World } from '../support/world.js';

const folder = new URL(`histories/${process.argv[2]}/`, import.meta.url);

async function live(w: World) {
  await w.configure('executor', { reviewRounds: 1, backgroundSeconds: 2, autoMerge: true });
  const task = `Count. ${w.model.script('sub', ['No call.', bash('true'), report('ready')])}`;
  const later = [
    ...revision('reviewed'),
    ...revision('mended'),
    [call('delegate', { task }), reply('Done.')],
    report('ready'),
    report('ready'),
  ];
  const { issue, pull } = await w.delivered('life', later);
  w.github.review('reviewer[bot]', pull, { body: 'A review.' });
  await w.step('life', 5);
  w.github.review('reviewer[bot]', pull, { body: 'Past the cap.' });
  w.github.finishCheck(pull, { conclusion: 'failure' });
  await w.step('life', 8);
  w.github.comment('octocat', pull, 'Count the lines.');
  await w.step('life', 10);
  w.github.closePull('octocat', pull, { merged: true });
  await w.reaches(issue, 'ended');
  w.github.comment('octocat', issue, 'Thanks.');
  await w.step('life', 11);

  const jobs = w.ask('jobs', [bash('sleep 6'), report('waiting'), bash('sleep 60'), report('waiting')]);
  const stopped = w.ask('stopped', [held(publish())]);
  await w.step('stopped', 0);
  w.github.comment('octocat', stopped, `@${AGENT} stop`);
  await w.reaches(stopped, 'ended');
  const failing = w.ask('failing', ['Words.', 'Words.', 'Words.', report('question')]);
  await w.ok('POST', `tickets/${(await w.reaches(failing, 'failed')).id}/retry`);
  await w.reaches(failing, 'awaiting-answer');
  await until('its jobs are killed', () => w.said(jobs).length, 60);
}

async function save(w: World) {
  mkdirSync(folder, { recursive: true });
  const runs = JSON.parse(await w.temporal('workflow', 'list', '-o', 'json')).reverse();
  for (const [index, { execution }] of runs.entries()) {
    const { workflowId, runId } = execution;
    const json = await w.temporal('workflow', 'show', '-w', workflowId, '-r', runId, '-o', 'json');
    // Nothing of the machine that made the recording stays in it.
    const history = JSON.parse(json.replaceAll(`@${hostname()}`, '@host'), (key, value) =>
      key === 'stackTrace' ? '' : value,
    );
    writeFileSync(
      new URL(`${index}-${workflowId.replace(/[^\w-]/g, '-')}.json.gz`, folder),
      gzipSync(JSON.stringify({ workflowId, history })),
    );
  }
}

if (!process.argv[2]) throw new Error('Name the folder to record into, such as the version.');
await inWorld((w) => live(w).then(() => save(w)))();
