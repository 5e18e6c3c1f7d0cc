const { createEngine } = require('russet');

test('an engine with a TTL is left open, and the timers fake', () => {
  globalThis.db = createEngine();
  expect(db.call('SET', 'k', 'v', 'EX', 600)).toBe('OK');
  jest.useFakeTimers();
});
