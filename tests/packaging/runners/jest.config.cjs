const project = (testEnvironment, enableGlobally) => ({
  displayName: `${testEnvironment}${enableGlobally ? ', fakes first' : ''}`,
  testMatch: ['<rootDir>/jest.case.cjs'],
  testEnvironment,
  fakeTimers: { enableGlobally },
});

module.exports = {
  testTimeout: 15_000,
  projects: [project('node', false), project('node', true), project('jsdom', false), project('jsdom', true)],
};
