import { defineConfig } from 'vitest/config';

const common = { setupFiles: ['test/support/scratch-home.ts'], testTimeout: 120_000, hookTimeout: 120_000 };
const project = (name, include, exclude = []) => ({
  define: { PACKAGE_VERSION: '"test"' },
  test: { ...common, name, include, exclude },
});

// Each of these needs something that a clone alone does not have, and has a script of its own.
const apart = ['browser', 'clients', 'conformance', 'corpus', 'windows'];

// Tests that need huge inputs or many processes are named for it, so that `npm test` stays quick.
const STRESS = 'test/**/*.stress.test.ts';

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('main', ['test/**/*.test.ts'], [STRESS, ...apart.map((name) => `test/${name}/**`)]),
      project('stress', [STRESS]),
      ...apart.map((name) => project(name, [`test/${name}/**/*.test.ts`])),
    ],
  },
});
