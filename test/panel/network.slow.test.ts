import { expect, test } from '@jest/globals';
import { bash, report } from '../support/model.js';
import { inWorld } from '../support/world.js';
import { listen } from '../workspace/site.js';
import { barriers, press, visit } from './visit.js';

test(
  'a host that a command was refused is allowed with one click',
  inWorld(async (w) => {
    const { url, port } = await listen((_, response) => response.end('answered'));
    const ticket = await w.reaches(w.ask('fetch', [bash(`curl -s --noproxy '' ${url}`), report('dropped')]), 'ended');
    const page = await visit(w, `#/tickets/${ticket.id}`);
    const card = page.getByRole('heading', { name: 'Refused hosts' });
    await card.waitFor();
    expect(await barriers(page)).toEqual([]);
    await press(page, `Allow 127.0.0.1:${port}`);
    await card.waitFor({ state: 'detached' });
    expect((await w.get('settings')).blocks.executor.value.allowedHosts).toEqual([`127.0.0.1:${port}`]);
  }),
  300_000,
);
