import { defineConfig } from 'vitest/config';

// These tests install from the npm registry, so `npm test` leaves them out.
export default defineConfig({
  test: {
    include: ['tests/packaging/*.test.ts'],
    globalSetup: 'tests/packaging/setup.ts',
    maxWorkers: 2,
    testTimeout: 300_000,
    hookTimeout: 400_000,
  },
});
