import { join } from 'node:path';
import { createLocalForge } from '../../../src/plugins/local/forge.js';
import { LocalRepository } from '../../../src/plugins/local/repository.js';
import { createLocalSource } from '../../../src/plugins/local/source.js';
import { git, makeCheckout } from '../../plugins/local/checkout.js';

/** The Source and the Forge of `superagent run`. They have no service behind them, and last for one run. */
export async function driveLocal(folder: string) {
  const repository = await LocalRepository.at(makeCheckout(join(folder, 'widgets')));
  const origin = await repository.createOrigin(join(folder, 'origin.git'));
  const [source, forge] = [createLocalSource(repository.name), createLocalForge(repository, origin)];
  let intake;
  return {
    async connect(given) {
      intake = given;
      return { source, forge };
    },
    person: 'user',
    mention: '',
    write: (text) => intake.add([source.createMessage(text)]),
    posts: () => source.sentTexts(),
    repository: repository.name,
    commit(branch) {
      const head = git(repository.root, 'commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', crypto.randomUUID()).trim();
      // A run's branch is first in its own origin, and at its end in the user's repository.
      for (const place of [origin.path, repository.root]) git(place, 'update-ref', `refs/heads/${branch}`, head);
      return head;
    },
  };
}
