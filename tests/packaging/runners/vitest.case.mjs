import { createRequire } from 'node:module';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { test, vi } from 'vitest';

const timers = {
  fake: () => vi.useFakeTimers(),
  forNodeRedis: () =>
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] }),
  real: vi.useRealTimers,
  advance: vi.advanceTimersByTime,
  advanceAsync: vi.advanceTimersByTimeAsync,
  setTime: vi.setSystemTime,
  runAll: vi.runAllTimers,
};

if (process.env.FAKES_FIRST) timers.fake();
const russet = await import('russet');
timers.real();

createRequire(import.meta.url)('./scenarios.cjs')({ test, timers, russet, Redis, createClient });
