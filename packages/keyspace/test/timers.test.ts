import { getEventListeners } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createEngine, realTimers, stopwatch } from '../src/host';

const DEFAULTS = [
  'Date',
  'performance',
  'hrtime',
  'setTimeout',
  'clearTimeout',
  'setInterval',
  'clearInterval',
];

function fakeTimers() {
  vi.useFakeTimers({ toFake: [...DEFAULTS, 'setImmediate', 'clearImmediate', 'queueMicrotask'] });
  onTestFinished(() => vi.useRealTimers());
}

test('each kind of timer runs under fake timers, unless it is cancelled', async () => {
  fakeTimers();
  const ran = [];
  const started = stopwatch();
  realTimers.microtask(() => ran.push('microtask'));
  for (const name of ['after', 'afterUnref', 'every']) realTimers[name](1, () => ran.push('cancelled'))();
  realTimers.soon(() => ran.push('cancelled'))();
  await new Promise(realTimers.soon);
  await new Promise((resolve) => {
    const stop = realTimers.every(1, () => ran.push('every') === 3 && resolve(stop()));
  });
  await realTimers.sleep(10);
  expect(ran).toEqual(['microtask', 'every', 'every']);
  expect(stopwatch()).toBeGreaterThan(started);
  expect(vi.getTimerCount()).toBe(0);
});

test('a sleep ends with its signal, and lets go of it', async () => {
  const stop = new AbortController();
  await realTimers.sleep(1, stop.signal);
  expect(getEventListeners(stop.signal, 'abort')).toEqual([]);
  const long = realTimers.sleep(600_000, stop.signal);
  stop.abort();
  await expect(long).rejects.toBe(stop.signal.reason);
  await expect(realTimers.sleep(1, stop.signal)).rejects.toBe(stop.signal.reason);
});

test("what a runner's advance makes due happens before the next command", async () => {
  fakeTimers();
  using db = createEngine();
  db.call('SET', 'k', 'v', 'EX', 600);
  const waiting = db.callAsync('BLPOP', 'jobs', 600);
  db.call('CLIENT', 'PAUSE', 600_000);
  expect(vi.getTimerCount()).toBe(0);
  vi.advanceTimersByTime(600_001);
  expect([db.call('DBSIZE'), db.call('RPUSH', 'jobs', 'late'), await waiting]).toEqual([0, 1, null]);
});

test('a wait that began in real time ends with a faked one', async () => {
  using db = createEngine();
  const waiting = db.callAsync('BLPOP', 'jobs', 600);
  fakeTimers();
  vi.advanceTimersByTime(600_000);
  expect(await waiting).toBe(null);
});

test('a wait ends when a source of time of its own jumps', async () => {
  let now = 1000;
  using db = createEngine({ now: () => now });
  const waiting = db.callAsync('BLPOP', 'jobs', 600);
  now += 600_000;
  expect(await waiting).toBe(null);
});

test('setSystemTime alone is followed too', () => {
  onTestFinished(() => vi.useRealTimers());
  using db = createEngine();
  db.call('SET', 'k', 'v', 'EX', 600);
  vi.setSystemTime(Date.now() + 601_000);
  expect(db.call('DBSIZE')).toBe(0);
});
