import { defineConfig } from 'vitest/config';

const common = { setupFiles: ['test/support/scratch-home.ts'], testTimeout: 120_000, hookTimeout: 120_000 };
const project = (name, include, exclude = []) => ({
  define: { PACKAGE_VERSION: '"test"' },
  test: { ...common, name, include, exclude },
});

// Each of these needs something that a clone alone does not have, and has a script of its own.
const apart = ['browser', 'clients', 'conformance', 'corpus', 'windows'];

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project(
        'main',
        ['test/**/*.test.ts'],
        apart.map((name) => `test/${name}/**`),
      ),
      ...apart.map((name) => project(name, [`test/${name}/**/*.test.ts`])),
    ],
  },
});
