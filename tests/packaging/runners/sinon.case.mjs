import { test } from 'node:test';
import FakeTimers from '@sinonjs/fake-timers';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import scenarios from './scenarios.cjs';

let clock;
// Node's own sockets stop with process.nextTick.
const fakeAllBut = (...spared) => {
  const toFake = Object.keys(FakeTimers.timers).filter((name) => !['nextTick', ...spared].includes(name));
  clock = FakeTimers.install({ now: Date.now(), toFake });
};
const timers = {
  fake: () => fakeAllBut(),
  forNodeRedis: () => fakeAllBut('setImmediate', 'clearImmediate'),
  real() {
    clock?.uninstall();
    clock = undefined;
  },
  advance: (milliseconds) => clock.tick(milliseconds),
  advanceAsync: (milliseconds) => clock.tickAsync(milliseconds),
  setTime: (time) => clock.setSystemTime(time),
  runAll: () => clock.runAll(),
};

if (process.env.FAKES_FIRST) timers.fake();
const russet = await import('russet');
timers.real();

scenarios({ test, timers, russet, Redis, createClient });
