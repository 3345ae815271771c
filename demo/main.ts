import { once } from 'node:events';
import { styleText } from 'node:util';
import { messageOf } from '../src/domain/errors.js';
import { until } from '../test/support/until.js';
import { createDemo, playDay, playRequest } from './day.js';
import { addHistory } from './history.js';

const say = (line: string) => console.log(`  ${line}`);
const heading = (line: string) => console.log(`\n${styleText('bold', line)}`);

heading('This is a demo.');
say('The agent, Temporal, git and the commands are real. GitHub is a local stand-in, the model follows a script,');
say('and every account is made up, as are the Tickets of earlier days. It says nothing of how well a model codes.');

const world = await createDemo();
// The listeners stay, since npm passes on a Ctrl-C that the terminal has sent already.
const interrupted = new Promise((done) =>
  ['SIGINT', 'SIGTERM', 'SIGHUP'].forEach((signal) => process.on(signal, done)),
);

async function play(): Promise<void> {
  await addHistory(world);
  await world.start(['running', 'paused']);
  await until('the setup is checked', async () => (await world.get('setup')).checked, 180);
  const { problem } = await world.get('setup');
  if (problem) {
    const cure =
      problem.place === 'sandbox'
        ? '\nOr run its scripted commands unconfined: SUPERAGENT_SANDBOX=off npm run demo'
        : '';
    throw new Error(problem.detail + cure);
  }
  say(`Watch it happen: ${world.url}`);

  heading('A request becomes a pull request');
  await playRequest(world, say);
  heading('The rest of the day');
  const unanswered = await playDay(world, say);

  heading('Look around');
  say(`The panel:      ${world.url}`);
  say(`Temporal’s UI:  ${(await world.get('state')).temporalUrl}`);
  say(`Paste this under Eval, “Why no answer?”: ${unanswered}`);
  say('The stand-in GitHub has no web pages, so links to it lead nowhere. Ctrl-C ends the demo and deletes its files.');
  await once(world.child!, 'exit');
  throw new Error(`The agent has stopped.\n${world.log.slice(-2000)}`);
}

const failure = await Promise.race([interrupted.then(() => undefined), play().catch(messageOf)]);
if (failure) console.error(`\nThe demo cannot go on: ${failure}`);
await world.close();
process.exit(failure ? 1 : 0);
