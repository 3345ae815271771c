import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { TRANSCRIPT_REMOVED } from '../../src/domain/operations/retention.js';
import { bash, report } from '../support/model.js';
import { inWorld, until } from '../support/world.js';

test(
  'retention removes what has ended, warns of unpushed work first, and a resume starts afresh',
  inWorld(async (w) => {
    const clean = w.ask('clean', [bash('echo an-$((6 * 7))-trace'), report('ready', 'Nothing to change.')]);
    const dirty = w.ask('dirty', [bash('echo idea > draft.md'), report('ready', 'Left a draft.')]);
    const live = w.ask('live', [report('question', 'Which page?')]);
    const tickets = await Promise.all([
      w.reaches(clean, 'ended'),
      w.reaches(dirty, 'ended'),
      w.reaches(live, 'awaiting-answer'),
    ]);
    const folders = () => tickets.map(({ id }) => existsSync(join(w.stateDir, 'tickets', String(id))));
    const runs = async (status: string) => {
      const query = `WorkflowType = 'retention' AND ExecutionStatus = '${status}'`;
      return Number(/\d+/.exec(await w.temporal('workflow', 'count', '--query', query))?.[0]);
    };
    const retain = async (settings: object) => {
      await w.configure('retention', settings);
      const before = await runs('Completed');
      await w.temporal('schedule', 'trigger', '--schedule-id', 'retention', '--overlap-policy', 'BufferAll');
      await until('the run is over', async () => (await runs('Completed')) > before && !(await runs('Running')), 90);
    };

    await retain({ directoryDays: 0, transcriptDays: 0 });
    await retain({});
    expect(folders()).toEqual([false, true, true]);
    expect(w.said(dirty)).toEqual([expect.any(String), expect.stringMatching(/never pushed.*in 14 days/)]);
    await retain({ unpushedDays: 0 });
    expect(folders()).toEqual([false, false, true]);
    expect([clean, dirty, live].map((issue) => w.said(issue).length)).toEqual([1, 2, 1]);

    w.model.script('clean', [bash('echo "heading: $(head -1 pricing.md)"'), report('ready', 'Looked again.')]);
    w.github.comment('octocat', clean, 'Please look again.');
    await until('it answers', () => w.said(clean).at(-1)?.includes('Looked again.'), 60);
    const { text } = w.model.of('executor', 'clean').at(-1);
    for (const part of [TRANSCRIPT_REMOVED, 'Your directory was lost', 'Please look again.', 'heading: # Prcing'])
      expect(text).toContain(part);
    expect(text).not.toContain('an-42-trace');
  }),
  400_000,
);
