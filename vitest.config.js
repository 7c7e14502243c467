import { defineConfig } from 'vitest/config';

const project = (name, include, more) => ({
  test: {
    name,
    include,
    setupFiles: ['test/support/scratch-home.js'],
    testTimeout: 120_000,
    hookTimeout: 600_000,
    ...more,
  },
});

export default defineConfig({
  test: {
    projects: [
      project('offline', ['test/**/*.test.js'], { exclude: ['test/{client,browser,install}/**'] }),
      project('client', ['test/client/*.test.js'], { globalSetup: ['test/client/install-clients.js'] }),
      project('browser', ['test/browser/*.test.js']),
      project('install', ['test/install/*.test.js'], { testTimeout: 600_000, fileParallelism: false }),
    ],
  },
});
