import { expect, onTestFinished, test, vi } from 'vitest';
import { createEngine, Next } from '../src/host';
import { setUp } from './recording-engine';

const MEGABYTE = 1024 * 1024;

/** Ticks until there is nothing left to do but wait. */
function settle(core) {
  do core.background.tick();
  while (core.reclaimer.isScheduled);
}

/** An engine with 24 MB of members in a set, of which nine in ten have then been removed. */
function withThinnedSet() {
  const db = createEngine({ seed: 1 });
  onTestFinished(() => db.close());
  const members = Array.from({ length: 12_000 }, (_, i) => String(i).padEnd(2000, '.'));
  db.call('SADD', 'set', ...members);
  settle(db.core);
  db.call('SREM', 'set', ...members.filter((_, i) => i % 10 !== 0));
  expect(db.core.context.heap.slackBytes).toBeGreaterThan(20 * MEGABYTE);
  return db;
}

test('a sweep goes on when a client that it woke has deleted the keys ahead of it', () => {
  const groups = ['a', 'b'].flatMap((key) => [`XGROUP CREATE ${key} g $ MKSTREAM`, `PEXPIRE ${key} 100`]);
  const { core, clock, send, feed } = setUp(...groups);
  const reply = send('XREADGROUP GROUP g c BLOCK 0 STREAMS a b > >');
  feed.length = 0;
  clock.advance(101);
  expect([reply().split(' ')[0], feed]).toEqual(['-NOGROUP', ['DEL b', 'DEL a']]);
  core.check();
});

test('the room for deadlines is given back when their keys go early', () => {
  const { core, call } = setUp('SET stays v');
  const { deadlines } = core.databases[0].table;
  for (let i = 0; i < 1000; i++) call(`SET k${i} v EX 1000`);
  for (let i = 1; i < 1000; i++) call(`DEL k${i}`);
  core.background.tick();
  expect(deadlines.slots.capacity).toBeLessThanOrEqual(8);
});

test('removing elements, and no key, leads to a compaction', () => {
  const { core } = withThinnedSet();
  settle(core);
  expect(core.context.heap.slackBytes).toBeLessThan(MEGABYTE);
  core.check();
});

test('a purge in the middle of a compaction also drains the pages that have since thinned out', () => {
  const db = createEngine({ seed: 1 });
  onTestFinished(() => db.close());
  const { reclaimer, context } = db.core;
  const members = (letter, count) => Array.from({ length: count }, (_, i) => String(i).padEnd(2000, letter));
  const [early, late] = [members('e', 5000), members('l', 12_000)];
  const mostOf = (all) => all.filter((_, i) => i % 10 !== 0);
  db.call('SADD', 'set', ...early, ...late);
  db.call('SREM', 'set', ...mostOf(late));
  while (!reclaimer.compaction) reclaimer.run(0);
  for (let i = 0; i < 16; i++) reclaimer.run(0);
  db.call('SREM', 'set', ...mostOf(early));
  db.call('MEMORY', 'PURGE');
  expect(context.heap.slackBytes).toBeLessThan(MEGABYTE);
  db.core.check();
});

test('a job that throws is logged once and tried again, and holds up no other', () => {
  const log = vi.fn();
  const { core } = createEngine({ log });
  onTestFinished(() => core.close());
  const failing = { isScheduled: false, run: vi.fn(() => expect.fail('no memory')) };
  const other = { isScheduled: false, run: vi.fn(() => Next.Later) };
  for (const job of [failing, other]) core.background.schedule(job);
  core.background.tick();
  core.background.tick();
  expect([failing.run.mock.calls.length, other.run.mock.calls.length]).toEqual([2, 2]);
  expect(log.mock.calls).toEqual([['warning', expect.stringContaining('no memory')]]);
});

test('only work that somebody may be waiting for keeps the process alive', () => {
  const { core } = setUp();
  const timers = () => process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length;
  const before = timers();
  core.reclaimer.start();
  expect(timers()).toBe(before);
  core.reclaimer.whenFreed(() => {});
  expect(timers()).toBe(before + 1);
  core.background.tick();
  expect(timers()).toBe(before);
});

test('the schedule of hashes is in the heap, moves with a compaction and goes with a flush', () => {
  const keys = Array.from({ length: 300 }, (_, i) => String(i).padEnd(1000, 'k'));
  const { core, clock, call } = setUp();
  const { heap } = core.context;
  const empty = heap.usedBytes;
  for (const key of keys) call(`HSET ${key} f v`);
  const unscheduled = heap.usedBytes;
  for (const [i, key] of keys.entries()) call(`HPEXPIRE ${key} ${100 + i} FIELDS 1 f`);
  expect(heap.usedBytes - unscheduled).toBeGreaterThan(300 * 1000);
  for (const [i, key] of keys.entries()) if (i % 10 > 0) call(`DEL ${key}`);
  const pages = heap.describe().map(({ size }) => size);
  call('MEMORY PURGE');
  expect(heap.describe().filter(({ used, size }) => used > 0 && size === Math.max(...pages))).toEqual([]);
  core.check();
  clock.advance(200);
  expect(call('DBSIZE')).toBe('20');
  call('FLUSHALL');
  settle(core);
  expect(heap.usedBytes).toBe(empty);
});

test('a flush does not wait for background work that is paused', () => {
  const { core, call } = setUp(`SADD big ${Array.from({ length: 5000 }, (_, i) => `m${i}`).join(' ')}`);
  core.background.isPaused = true;
  expect([call('FLUSHALL'), core.reclaimer.pending]).toEqual(['OK', 0]);
});

test('a script that keeps its own writes from the feed does not keep an expiry from it', () => {
  const { core, clock, call, feed } = setUp('SET k 1 PX 100', 'HSETEX h PX 100 FIELDS 1 f v');
  core.expiry.isEnabled = false;
  clock.advance(101);
  call([
    'EVAL',
    "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'own', 1) redis.call('GET', 'k') redis.call('HGET', 'h', 'f')",
    '0',
  ]);
  expect(feed).toEqual(['MULTI DEL k HDEL h f EXEC']);
});
