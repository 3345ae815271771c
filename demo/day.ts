/** A day in a made-up team, played against the real product. */
import { AGENT } from '../test/support/github/github.js';
import { accept, call, decide } from '../test/support/model.js';
import { until, World } from '../test/support/world.js';
import { SHOP } from './shop.js';
import { PEOPLE, STORIES, UNASKED, type StoryName } from './stories.js';

type Say = (line: string) => void;

function storyIn(prompt: string) {
  return Object.entries(STORIES).find(([, { ask }]) => prompt.includes(ask));
}

export async function createDemo(): Promise<World> {
  const { SUPERAGENT_SANDBOX } = process.env;
  const env = { SUPERAGENT_ALLOWED: PEOPLE.join(), SUPERAGENT_POLL_SECONDS: 1, SUPERAGENT_SANDBOX };
  const world = await World.create({ files: SHOP, env });
  const steps = Math.max(...Object.values(STORIES).map(({ steps }) => steps.length));
  const answer = ({ text, step }) => storyIn(text)?.[1].steps[step];
  world.model.script('demo', Array(steps).fill(answer));
  world.model.router = ({ text }) => {
    const [name, story] = storyIn(text) ?? [];
    if (story)
      return accept(name, {
        title: story.title,
        scope: story.scope,
        reason: 'A clear request from an allowed person.',
      });
    const verdict = Object.entries(UNASKED).find(([issue]) => text.includes(issue))?.[1];
    return verdict ? call('decide', verdict) : decide('ignore', { reason: 'Nothing is asked for.' });
  };
  return world;
}

/** Made up, so that the panel has costs to show. */
const PRICE = { input: 2, output: 8 };

function ask({ github }: World, name: StoryName) {
  const story = STORIES[name];
  const issue = github.oldIssue(story.by, story.issue, story.title);
  github.comment(story.by, issue, `@${AGENT} ${story.ask}`);
  return issue;
}

/** One request becomes a pull request, and answers an automated review. */
export async function playRequest(world: World, say: Say): Promise<void> {
  const { github } = world;
  const name = 'round-cart-total';
  await world.configure('executor', { prices: { 'worker-model': PRICE, 'router-model': PRICE } });
  const issue = ask(world, name);
  say(`Issue #${issue.number}: ${issue.body}`);
  say(`${STORIES[name].by} writes: @${AGENT} ${STORIES[name].ask}`);
  await until('the agent reacts', () => github.reactions.length);
  say('The agent reacts with 👀.');
  const { id, title } = await until('a Ticket begins', async () => (await world.tickets(issue))[0]);
  say(`The router accepts it as Ticket ${id}: ${title}. Its Executor calls:`);

  let after = 0;
  const tellSteps = async () => {
    const { entries } = await world.get(`tickets/${id}/transcript?after=${after}`);
    for (const { name, arguments: json } of entries.flatMap(({ calls = [] }) => calls)) {
      say(`    ${name.padEnd(8)}${String(Object.values(JSON.parse(json))[0])}`);
    }
    after = entries.at(-1)?.id ?? after;
  };
  const afterRounds = (rounds: number) => async () => {
    const { stage, pulls } = await world.get(`tickets/${id}`);
    await tellSteps();
    return stage === 'awaiting-review' && pulls[0].reviewRounds === rounds && github.issue(pulls[0].number);
  };
  const pull = await until('the pull request is open', afterRounds(0), 120);
  await until('the pull request is linked', () => world.said(issue).length);
  say(`Pull request #${pull.number} is open, and linked on the issue.`);

  const remark = 'No test covers a total that ends in exactly half a cent.';
  github.review('demo-reviewer[bot]', pull, { inline: [{ body: remark, path: 'src/cart.js', line: 4 }] });
  say(`demo-reviewer[bot] reviews it: ${remark}`);
  await until('the review is answered', afterRounds(1), 120);
  say('That was automated review round 1 of 3. The pull request now waits for a person.');
}

/** The rest of the day. Gives the link of a comment that got no answer. */
export async function playDay(world: World, say: Say): Promise<string> {
  const { github } = world;
  const [ada, lin] = PEOPLE;
  await world.configure('source:github', ({ config }) => (config.observeIssues = true));
  const { config, revision } = await world.get('prompts');
  config.sections.delivery += ' A fix comes with a test that failed before it.';
  config.skills = [
    {
      name: 'money',
      description: 'For any change to prices or totals.',
      body: 'Keep amounts in cents. Round once, at the end.',
    },
  ];
  await world.ok('PUT', 'prompts', { config, baseRevision: revision });

  const lesson = 'Prices shown to customers always include tax.';
  const talk = github.oldIssue(ada, 'Some pages show prices without tax.', 'How we show prices');
  github.comment(ada, talk, `@${AGENT} remember: ${lesson}`);
  await until('the lesson is stored', () => world.said(talk).length, 120);
  say(`${ada} gives a lesson, which every later Ticket is told: ${lesson}`);

  const typo = ask(world, 'pricing-heading');
  const others = [
    [ask(world, 'explain-shipping'), 'ended'],
    [ask(world, 'tax-service'), 'blocked'],
    [ask(world, 'order-dates'), 'awaiting-answer'],
    [ask(world, 'flaky-cart-test'), 'working'],
  ] as const;
  const unasked = Object.keys(UNASKED).map((text) => github.openIssue(lin, null, text));
  const stranger = github.comment('demo-stranger', unasked[1]!, `@${AGENT} build gift cards now`);

  const { pulls } = await world.reaches(typo, 'awaiting-review', 120);
  github.closePull(ada, github.issue(pulls[0]!.number), { merged: true });
  for (const [issue, stage] of [[typo, 'ended'] as const, ...others]) {
    const ticket = await world.reaches(issue, stage, 120);
    say(`Ticket ${ticket.id}, ${ticket.title}: ${ticket.outcome ?? ticket.stage}`);
  }
  for (const issue of unasked) {
    const { wouldAccept } = await until('it is assessed', async () => (await world.decisions(issue))[0]);
    say(
      `Nobody asked on #${issue.number}: ${issue.title} The agent ${wouldAccept ? 'would have taken it on' : 'leaves it'}.`,
    );
  }
  return stranger.html_url;
}
