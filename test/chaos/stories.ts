// The load. Each story plays the people, bots and CI around one request, and says what must be on GitHub afterwards.
import { AGENT } from '../support/github/github.js';
import { publish, reply, report } from '../support/model.js';
import { held, type World } from '../support/world.js';
import { Executor, type Move } from './executor.js';
import { isUpgraded, type Target } from './inject.js';

/** Far longer than any run of faults can delay a step. */
const PATIENCE_SECONDS = 300;

export class Story {
  readonly executor: Executor;
  /** The posts that must each be there once, by Thread, and the files that its one pull request must hold. */
  readonly posts = new Map<any, RegExp[]>();
  readonly files: string[] = [];
  readonly moves: Move[] = [];
  /** Further things that must hold at the end. Each throws if its own does not. */
  readonly audits: (() => void)[] = [];
  issue: any;
  /** What its status comment must show at the end. Other stories may have none. */
  lastStatus?: RegExp;
  unfinished?: string;

  constructor(
    readonly target: Target,
    readonly name: string,
    /** Makes up the moves of a story that has no fixed end. */
    improvise?: () => Move,
  ) {
    this.executor = new Executor(name, (index) => (improvise ? (this.moves[index] = improvise()) : this.moves[index]));
  }

  get world(): World {
    return this.target.world;
  }

  get pulls() {
    return this.world.github.pulls.filter(({ pull }) => new RegExp(`^agent/${this.name}(-|$)`).test(pull.head));
  }

  says(...answers: unknown[]) {
    this.moves.push(...answers.map((answer) => ({ answer })));
  }

  /** Commits a new file, and whatever `change` does, unless the commit is there from before a loss. */
  commits(change = 'true') {
    const file = `${this.name}-${this.files.length}`;
    this.files.push(file);
    const commit = `${change}; echo text > ${file} && git add -A && git commit -qm ${file}`;
    this.moves.push({ run: `git cat-file -e HEAD:${file} 2> /dev/null || { ${commit}; }` });
  }

  /** A turn that commits a file and publishes it. */
  revises(summary: string) {
    this.commits();
    this.says(publish(), report('ready', summary));
  }

  asks() {
    this.issue = this.world.ask(this.name, this.executor.script);
  }

  waitsUntil(what: string, probe: () => unknown) {
    return this.target.clock.until(`${this.name}: ${what}`, probe, PATIENCE_SECONDS);
  }

  madeItsMoves() {
    return this.waitsUntil(`move ${this.moves.length}`, () => this.executor.made >= this.moves.length);
  }

  async isResting() {
    return (await this.world.tickets(this.issue))[0]!.stage !== 'working';
  }

  hears(thread: any, post: RegExp) {
    this.posts.set(thread, [...(this.posts.get(thread) ?? []), post]);
    return this.waitsUntil(`a post like ${post}`, () => this.world.said(thread).some((text) => post.test(text)));
  }

  async delivers() {
    this.revises('Delivered.');
    this.asks();
    await this.hears(this.issue, /Delivered\..*\/pull\/\d+/s);
    return this.pulls[0];
  }
}

/** Three automated fixes, then a fourth event that must get the cap's comment and no fix. */
async function pastTheCap(story: Story, happen: (pull: any) => unknown, told: RegExp) {
  const pull = await story.delivers();
  for (const _ of [1, 2, 3]) {
    story.revises('Nobody asked for this summary.');
    happen(pull);
    await story.madeItsMoves();
    // A cluster may lose a Report, and the scripted Executor could not also take up the next event in that turn.
    if (story.world.args.length) await story.waitsUntil('its turn ends', () => story.isResting());
  }
  happen(pull);
  await story.hears(pull, told);
}

export const PLOTS: Record<string, (story: Story) => Promise<unknown>> = {
  request: (story) => story.delivers(),

  async followup(story) {
    const pull = await story.delivers();
    story.revises('Revised.');
    story.world.github.comment('octocat', pull, 'One more file.');
    await story.hears(pull, /Revised\./);
    // Release 0.1.0 posts no Report after a reply.
    await story.waitsUntil('the upgrade', () => isUpgraded(story.target));
    story.says(reply('Because.'), report('ready', 'Nothing to change.'));
    story.world.github.review('maintainer', pull, { inline: [{ body: 'Why this?' }] });
    await story.hears(pull, /Because\./);
    await story.hears(pull, /Nothing to change\./);
  },

  reviews: (story) =>
    pastTheCap(
      story,
      (pull) => story.world.github.review('reviewer[bot]', pull, { body: 'Mend it.' }),
      /review rounds/,
    ),

  checks: (story) =>
    pastTheCap(story, (pull) => story.world.github.finishCheck(pull, { conclusion: 'failure' }), /fixes in a row/),

  async job(story) {
    story.moves.push({ run: 'sleep 8' });
    story.says(report('ready', 'Built.'));
    story.asks();
    await story.hears(story.issue, /Built\./);
  },

  async stop(story) {
    story.moves.push({ run: '{ setsid sleep 3600 & }' });
    story.says(held(publish())());
    story.asks();
    await story.madeItsMoves();
    story.world.github.comment('octocat', story.issue, `@${AGENT} stop`);
    await story.hears(story.issue, /Stopped\./);
  },
};
