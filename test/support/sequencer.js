import Sequencer from '@jest/test-sequencer';

const isChaos = ({ path }) => Number(path.endsWith('chaos.slow.test.ts'));

/** With no times from an earlier run, Jest takes a small file for a quick one. The chaos run is small, and the slowest. */
export default class ChaosFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).toSorted((one, other) => isChaos(other) - isChaos(one));
  }
}
