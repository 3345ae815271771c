import { withWorld, work } from '../bench-world.js';
import { shown, type Measure } from '../figure.js';
import { openPeer, openTokenizer } from '../peer.js';

/** The first request for a one-line task: the text of its messages, and its tools as JSON. */
export const tokens: Measure = async () => {
  const [pi, count] = [await openPeer(), await openTokenizer()];
  return withWorld({}, async (world) => {
    world.model.keepBodies = true;
    const [[ours], [theirs]] = [await work(world, 'ours', []), await pi(world, 'pi', [])];
    const inTools = ({ body }: typeof ours) => count(JSON.stringify(body.tools));
    const inAll = (request: typeof ours) => count(request.text) + inTools(request);
    const ofTools = (request: typeof ours) => `${shown(inTools(request))} tokens for ${request.tools.length} tools`;
    return {
      figures: [
        {
          label: 'Tokens in the first request, beside pi',
          value: inAll(ours) / inAll(theirs),
          unit: '×',
          target: { most: 1.5 },
          behind: `${shown(inAll(ours))}, ${shown(inAll(theirs))}`,
        },
      ],
      notes: [`The first request has ${ofTools(ours)}, and pi's has ${ofTools(theirs)}.`],
    };
  });
};
