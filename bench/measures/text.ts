import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { PermanentError } from '../../src/domain/errors.js';
import { until } from '../../test/support/world.js';
import { withWorld } from '../bench-world.js';
import { range, shown, type Measure } from '../figure.js';
import { READERS, type Reader } from '../text-readers.js';

/** Pieces that open, close or repeat something in one of the readers. */
const PIECES = [
  ...'[]()<>!`*_~#|-+:="\'\\/@&$;.,?{}1a \t\n'.split(''),
  ...'\n\n,> ,- ,1. ,    ,```,|-,![,](,[a],[a]: ,[^a]: ,<a , b=",</a>,<div>,<!--,-->,<?,<![CDATA[,&#1;'.split(','),
  ...'http://,www.,@a,@_user_1,<<a\n,eval ,sudo , -a,$(,\x1b[,\x1b],\u200b,\u200d,\u0301\u0316,\ufdfa,👩,字,ก'.split(
    ',',
  ),
];

/** An opening and three runs, each of one unit repeated to fill its third. */
type Shape = [opening: string, first: string, middle: string, last: string];
const unit = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));
const SHAPES = fc.oneof(
  fc.tuple(unit, unit, unit, unit),
  fc.tuple(unit, unit).map(([opening, only]): Shape => [opening, only, only, only]),
);
/** These are known to be slow in one parser of Markdown or terminal codes or another. */
const KNOWN: Shape[] = [
  ['\x1b', ';#', ';#', ';#'],
  ['', '[', 'a ', ']'],
  ['', '>#\nb\n', '>#\nb\n', '>#\nb\n'],
  ['|a|b|c|d|\n|-|-|-|-|\n', '|[a]|`b`|<c>|d|\n', '|\n', '|a'],
  ['<!-\u200b-', '- <a b>[c](d "e")\n', '<<<!---->!---->!---->\n', '- a\n'],
];

function textOf([opening, ...runs]: Shape, characters: number): string {
  return opening + runs.map((run) => run.repeat((characters - opening.length) / 3 / run.length)).join('');
}

/** The longest that `reader` keeps the event loop from turning, in milliseconds. Time that other programs took is not counted. */
async function holdOf(reader: Reader, text: string): Promise<number> {
  let [longest, isDone] = [0, false];
  const reading = setImmediate().then(() => reader.read(text));
  void reading.catch(() => {}).then(() => (isDone = true));
  while (!isDone) {
    const [began, used] = [performance.now(), process.cpuUsage()];
    await setImmediate();
    const { user, system } = process.cpuUsage(used);
    longest = Math.max(longest, Math.min(performance.now() - began, (user + system) / 1000));
  }
  await reading.catch((error: unknown) => {
    if (!(error instanceof PermanentError)) throw error;
  });
  return longest;
}

/** Each reader's slowest shape. A time that would set a record is taken three times, and the least counts. */
export async function fuzz(count: number): Promise<{ name: string; ms: number; shape: Shape }[]> {
  const shapes = [...KNOWN, ...fc.sample(SHAPES, { numRuns: count, seed: 1 })];
  const slowest = [];
  for (const [name, reader] of Object.entries(READERS)) {
    let record = { name, ms: 0, shape: KNOWN[0]! };
    for (const shape of shapes) {
      const text = textOf(shape, reader.characters);
      let ms = Infinity;
      for (let tries = 0; tries < 3 && ms > record.ms; tries++) ms = Math.min(ms, await holdOf(reader, text));
      if (ms > record.ms) record = { name, ms, shape };
    }
    slowest.push(record);
  }
  return slowest.sort((a, b) => b.ms - a.ms);
}

/** The slowest answer of the running product's probe, while one poll brings it `bodies` and then a request. */
function slowestProbe(bodies: string[]): Promise<number> {
  return withWorld({}, async (world) => {
    const { github, ports } = world;
    github.webhook = undefined;
    const issue = github.oldIssue('reporter', 'A matter.');
    for (const body of bodies) github.comment('stranger', issue, body);
    world.ask('last', []);
    let [slowest, isRouted] = [0, false];
    const routed = until('the last is routed', () => world.model.of('router').length, 120).finally(
      () => (isRouted = true),
    );
    while (!isRouted) {
      const began = performance.now();
      await (await fetch(`http://127.0.0.1:${ports.api}/healthz`)).text();
      slowest = Math.max(slowest, performance.now() - began);
      await sleep(5);
    }
    await routed;
    return slowest;
  });
}

const ordinary = (index: number) =>
  `Thanks @octocat. In [the guide](https://example.com/${index}) \`npm test\` fails:\n\n\`\`\`\nError ${index}\n\`\`\`\n\n- [x] I searched <!-- a hint -->`;

/** Whether any text, or any number of texts, can hold up the process. */
export const text: Measure = async (size) => {
  const [shapes, comments] = [size(300, 1), size(3000, 20)];
  const slowest = await fuzz(shapes);
  const hostile = [...KNOWN, ...slowest.map(({ shape }) => shape)].map((shape) => textOf(shape, 65_536));
  const probe = await slowestProbe([...range(comments).map(ordinary), ...hostile]);
  const limit = { unit: '', target: { most: 200 } } as const;
  return {
    figures: [
      {
        label: 'The longest that one text holds the process, in ms',
        value: slowest[0]!.ms,
        behind: `${shown(shapes + KNOWN.length)} shapes, ${slowest.length} readers`,
        ...limit,
      },
      {
        label: `${shown(comments)} comments in one poll: the slowest answer of \`/healthz\`, in ms`,
        value: probe,
        behind: `with ${hostile.length} slow texts among them`,
        ...limit,
      },
    ],
    notes: [`The longest holds, in ms: ${slowest.map(({ name, ms }) => `${name} ${shown(ms)}`).join(', ')}.`],
  };
};
