import { mock, test } from 'node:test';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import scenarios from './scenarios.cjs';

const timers = {
  fake: () => mock.timers.enable(),
  forNodeRedis: () => mock.timers.enable({ apis: ['Date', 'setTimeout', 'setInterval'] }),
  real: () => mock.timers.reset(),
  advance: (milliseconds) => mock.timers.tick(milliseconds),
  advanceAsync: async (milliseconds) => mock.timers.tick(milliseconds),
  setTime: (time) => mock.timers.setTime(time),
  runAll: () => mock.timers.runAll(),
};

if (process.env.FAKES_FIRST) timers.fake();
const russet = await import('russet');
timers.real();

scenarios({ test, timers, russet, Redis, createClient });
