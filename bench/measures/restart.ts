import { bash } from '../../test/support/model.js';
import { withWorld } from '../bench-world.js';
import { median, range, shown, spreadOf, type Measure } from '../figure.js';

const NAMES = ['first', 'second', 'third'];
const STEPS_BETWEEN_KILLS = 4;
const PATIENCE_SECONDS = 300;

/** Three working Tickets with long histories, killed again and again while each waits for the model. */
export const restart: Measure = (size) =>
  withWorld({}, async (world) => {
    const [lastKill, rounds] = [size(148, 8), size(5, 2)];
    const firstKill = lastKill - (rounds - 1) * STEPS_BETWEEN_KILLS;
    let unanswered = firstKill;
    const script = range(lastKill + 2 * STEPS_BETWEEN_KILLS).map(
      (step) => () => (step < unanswered ? bash(`echo step ${step}`) : new Promise(() => {})),
    );
    const allReach = (step: number) => Promise.all(NAMES.map((name) => world.step(name, step, PATIENCE_SECONDS)));
    for (const name of NAMES) world.ask(name, script);

    const [starts, recoveries]: [number[], number[]] = [[], []];
    for (const _ of range(rounds)) {
      const step = unanswered;
      await allReach(step);
      await world.crash();
      unanswered += STEPS_BETWEEN_KILLS;
      const restarted = performance.now();
      await world.start();
      starts.push((performance.now() - restarted) / 1000);
      // The step that was cut off is only an activity tried again. The next one needs the workflow too.
      const next = await allReach(step + 1);
      recoveries.push((Math.max(...next.map(({ at }) => at)) - restarted) / 1000);
    }
    return {
      figures: [
        {
          label: 'From a restart until three Tickets of 150 steps all go on',
          value: median(recoveries),
          spread: spreadOf(recoveries),
          unit: ' s',
          target: { most: 10 },
          behind: `running after ${shown(median(starts), 1)} s`,
        },
      ],
    };
  });
