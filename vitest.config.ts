import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'offline',
          include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
          exclude: ['test/real-models/**', 'test/release/**', '**/node_modules/**'],
          // Most tests wait on a child process, so no core is kept free.
          maxWorkers: Math.max(2, availableParallelism()),
          setupFiles: ['test/support/setup.ts'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'models',
          include: ['test/real-models/**/*.test.ts'],
          fileParallelism: false,
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
      {
        test: {
          name: 'installs',
          include: ['test/release/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
