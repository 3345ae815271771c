export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testTimeout: 120_000,
  // Tests wait for about a fifth of their time, so a third worker keeps two cores busy.
  maxWorkers: 3,
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // A worker keeps the modules of every file that it has run, and gives the memory back only when it is replaced.
  workerIdleMemoryLimit: '300MB',
};
