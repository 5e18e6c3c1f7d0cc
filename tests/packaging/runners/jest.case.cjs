const { Redis } = require('ioredis');
// node-redis calls setImmediate and a timer's unref, which jest's jsdom lacks.
const { createClient } = typeof window === 'undefined' ? require('redis') : {};
const russet = require('russet');

const timers = {
  fake: () => jest.useFakeTimers(),
  forIoredis: () => jest.useFakeTimers({ doNotFake: ['nextTick'] }),
  forNodeRedis: () => jest.useFakeTimers({ doNotFake: ['setImmediate', 'clearImmediate'] }),
  real: jest.useRealTimers,
  advance: jest.advanceTimersByTime,
  advanceAsync: jest.advanceTimersByTimeAsync,
  setTime: jest.setSystemTime,
  runAll: jest.runAllTimers,
};

require('./scenarios.cjs')({ test, timers, russet, Redis, createClient });
