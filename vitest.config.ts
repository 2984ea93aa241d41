import { defineConfig } from 'vitest/config';

const common = { setupFiles: ['test/support/scratch-home.ts'], testTimeout: 120_000, hookTimeout: 120_000 };
const project = (name, include, exclude = []) => ({
  define: { PACKAGE_VERSION: '"test"' },
  test: { ...common, name, include, exclude },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('main', ['test/**/*.test.ts'], ['test/corpus/**', 'test/browser/**']),
      project('browser', ['test/browser/**/*.test.ts']),
      project('corpus', ['test/corpus/**/*.test.ts']),
    ],
  },
});
