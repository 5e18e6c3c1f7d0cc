import { describe, expect, test } from 'vitest';
import { SlicedSave } from '../src/host';
import { setUp } from './recording-engine';

const LONG = 'x'.repeat(70);
const range = (count) => Array.from({ length: count }, (_, i) => i);

const TYPES = {
  hash: [(key, n) => `HSET ${key} ${n} ${LONG}`, (key) => `HGETALL ${key}`],
  set: [(key, n) => `SADD ${key} ${n}${LONG}`, (key) => `SMEMBERS ${key}`],
  'sorted set': [(key, n) => `ZADD ${key} ${n} ${n}${LONG}`, (key) => `ZRANGE ${key} 0 -1 WITHSCORES`],
};

describe.each(Object.entries(TYPES))('a %s past its listpack', (_, [add, list]) => {
  function engine() {
    const { core, call } = setUp();
    const { heap } = core.context;
    const empty = heap.usedBytes;
    const fill = (key, size) => {
      for (const n of range(size)) call(add(key, n));
    };
    const objects = () => core.databases.flatMap(({ table }) => table.objects).filter(Boolean).length;
    const contents = (key) => String(call(list(key)).split(' ').sort());
    const expectNoLeak = () => {
      core.check();
      call('FLUSHALL SYNC');
      core.reclaimer.purge();
      expect(heap.usedBytes).toBe(empty);
    };
    return { core, call, heap, fill, objects, contents, expectNoLeak };
  }

  test('has no object, through renaming, copying, moving and a deadline', () => {
    const { call, fill, objects, contents, expectNoLeak } = engine();
    fill('a', 70);
    fill('b', 3);
    const expected = contents('a');
    for (const line of ['EXPIRE a 99', 'RENAME a b', 'COPY b c', 'PERSIST c', 'MOVE c 1']) call(line);
    expect(contents('b')).toBe(expected);
    call('FLUSHDB');
    call('SELECT 1');
    expect([contents('c'), objects()]).toEqual([expected, 0]);
    expectNoLeak();
  });

  test('is freed in slices, while its handle goes on to other keys', () => {
    const { core, call, fill, contents, expectNoLeak } = engine();
    fill('large', 3000);
    fill('small', 5);
    const expected = contents('small');
    call('DEL large');
    expect([core.reclaimer.pending, contents('small')]).toEqual([1, expected]);
    core.reclaimer.purge();
    expect(contents('small')).toBe(expected);
    expectNoLeak();
  });

  test('leaves draining pages, and gets an object for that only if it is large', () => {
    const { core, call, heap, fill, objects, contents, expectNoLeak } = engine();
    for (const key of range(1000)) fill(key, key === 990 ? 1100 : 5);
    for (const key of range(1000)) if (key % 10 !== 0) call(`DEL ${key}`);
    const before = [contents(0), contents(990)];
    heap.drainSparsePages();
    const isDraining = () => heap.pages.some((page) => page?.draining);
    expect(isDraining()).toBe(true);
    core.reclaimer.purge();
    expect(isDraining()).toBe(false);
    expect([contents(0), contents(990), objects()]).toEqual([...before, 1]);
    expectNoLeak();
  });

  test('counts as held for a save after a flush, until it is saved', () => {
    const { core, call, heap, fill, expectNoLeak } = engine();
    const empty = heap.usedBytes;
    for (const key of range(200)) fill(key, key % 50 === 0 ? 40 : 3);
    const save = new SlicedSave(core, () => {}, { sliceBytes: 1000 });
    for (const key of range(20)) fill(key, 4);
    call('FLUSHALL SYNC');
    do {
      core.reclaimer.purge();
      if (save.savedKeys < 190) expect(core.reclaimer.bytesHeldForSnapshot).toBe(heap.usedBytes - empty);
    } while (!save.step(0));
    expect(save.savedKeys).toBe(200);
    expectNoLeak();
  });
});

test('a hash gets an object with its first field deadline, and its handle is not used for the next', () => {
  const { core, call } = setUp(`HSET a f ${LONG}`, `HSET b f ${LONG}`, 'HEXPIRE a 100 FIELDS 1 f');
  expect(['b', 'a'].map((key) => call(`HTTL ${key} FIELDS 1 f`))).toEqual(['-1', '100']);
  expect([core.databases[0].table.objects.length, core.databases[0].table.headerCount]).toEqual([1, 1]);
  core.check();
});

test('a set that is being rehashed can be named several times in one command', () => {
  const { core, call } = setUp(`SADD few 1${LONG} 2${LONG}`);
  for (const n of range(65)) call(`SADD many ${n}${LONG}`);
  expect([call('SINTERCARD 3 few many many'), call('SINTERCARD 2 many many')]).toEqual(['2', '65']);
  core.check();
});
