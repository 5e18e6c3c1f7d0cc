const project = (environment, FAKES_FIRST) => ({
  test: {
    name: `${environment}${FAKES_FIRST && ', fakes first'}`,
    include: ['vitest.case.mjs'],
    environment,
    env: { FAKES_FIRST },
    testTimeout: 15_000,
  },
});

export default {
  test: {
    projects: [project('node', ''), project('node', '1'), project('jsdom', '1'), project('happy-dom', '1')],
  },
};
