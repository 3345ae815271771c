import { expect, test } from '@jest/globals';
import { openDatabase } from '../../src/store/database.js';
import { replaceExecutorDefaults } from '../../src/store/migrations/005-executor-defaults.js';
import { onBothEngines } from './engines.js';

onBothEngines((engine) => {
  test.each([
    ['public', 'auto'],
    ['allowlist', 'allowlist'],
    ['off', 'off'],
  ])('a network of %s that 0.1.0 stored becomes %s, and the rest stays', async (before, network) => {
    const { settings } = await engine.open();
    await settings.save('executor', { network: before, allowedHosts: ['kept.test'] }, 0);
    const db = await openDatabase(engine.place);
    await replaceExecutorDefaults(db);
    await db.destroy();
    expect(await settings.block('executor')).toMatchObject({
      value: { network, allowedHosts: ['kept.test'] },
      revision: 1,
    });
  });
});
