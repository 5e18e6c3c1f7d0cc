import { Random, Slice } from '@russet/bytes/internals';
import { loadRdb, RdbLoader } from '@russet/keyspace/host';
import { dump, readRdb, toData } from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { written } from '../../../rdb/test/contents';
import { LARGE_KINDS, largeFile } from '../../../rdb/test/large-files';
import { string } from '../../../rdb/test/samples';
import { saved, start } from './support';

const COUNT = 20_000;
const FILES = [
  ...LARGE_KINDS.map((kind) => [kind, largeFile(kind, COUNT)]),
  ['plain string', largeFile('string', COUNT, false)],
];

function dataIn(file) {
  const { value } = [...readRdb(file)].find(({ kind }) => kind === 'key');
  const data = toData(value, (text) => text.latin1());
  return JSON.stringify(data.type === 'set' || data.type === 'hash' ? data.value.map(String).sort() : data);
}

/** Feeds a file in `count` chunks, and returns what `measure` gave after each. */
function feedAll(loader, file, count, measure = () => 0) {
  const size = Math.ceil(file.length / count);
  return Array.from({ length: count }, (_, i) => {
    loader.feed(file.subarray(i * size, (i + 1) * size));
    return measure();
  });
}

/** Counts the uses of a heap's blocks, which all work on a value comes down to. */
function countingUses(heap) {
  const counter = { uses: 0 };
  for (const name of ['bytes', 'view', 'allocate', 'free']) {
    const original = heap[name];
    heap[name] = (argument) => {
      counter.uses++;
      return original.call(heap, argument);
    };
  }
  return counter;
}

describe.each(FILES)('a large %s', (_, file) => {
  test('is built as its bytes arrive, and is then whole', () => {
    const { core } = start();
    const { heap } = core.context;
    const counter = countingUses(heap);
    const loader = new RdbLoader(core);
    const steps = feedAll(loader, file, 200, () => ({ uses: counter.uses, used: heap.usedBytes }));
    const work = steps.map(({ uses }, i) => uses - (steps[i - 1]?.uses ?? 0));
    // Each database's dict is in the heap too.
    const forDatabases = 6 * core.databases.length;
    expect(Math.max(...work)).toBeLessThan(100 + forDatabases + counter.uses / 20);
    expect(steps[150].used).toBeGreaterThan(steps.at(-1).used / 2);
    expect(steps[0].used).toBeLessThan(steps.at(-1).used / 4);
    counter.uses = 0;
    expect(loader.finish()).toMatchObject({ loadedKeys: 1, size: file.length });
    expect(counter.uses).toBeLessThan(10 + forDatabases);
    core.check();
    expect(dataIn(saved(core)) === dataIn(file)).toBe(true);
  });

  test.each(['flush', 'replace'])('is freed if a load to %s stops half way', (policy) => {
    const { core, call } = start();
    const before = core.context.heap.usedBytes;
    for (const [share, stop] of [
      [0.3, (loader) => loader.abort()],
      [0.9, (loader) => expect(() => loader.finish()).toThrow(/cut short .*key "k", offset 9/)],
    ]) {
      const loader = new RdbLoader(core, { policy });
      feedAll(loader, file.subarray(0, file.length * share), 10);
      stop(loader);
      core.reclaimer.purge();
      expect([call('DBSIZE'), core.context.heap.usedBytes]).toEqual([0, before]);
    }
  });
});

test('a half-built value is freed in the background', () => {
  const { core } = start();
  const loader = new RdbLoader(core);
  loader.feed(largeFile('hash', COUNT).subarray(0, -100));
  const { usedBytes } = core.context.heap;
  loader.abort();
  expect(core.context.heap.usedBytes).toBeGreaterThan(usedBytes / 2);
  expect(core.reclaimer.pending).toBe(1);
});

const BILLION = [0x80, 0x3b, 0x9a, 0xca, 0];
const HALF_GIGABYTE = [0x80, 0x1f, 0xff, 0xff, 0xff];
const EMPTY_STREAM = Array(9).fill(0);

test.each([
  ['string', [0, 1, 107, ...HALF_GIGABYTE, 1, 2, 3]],
  ['compressed string', [0, 1, 107, 0xc3, ...HALF_GIGABYTE, ...HALF_GIGABYTE, ...Array(100).fill(0)]],
  ['set', [2, 1, 107, ...BILLION, 1, 97]],
  ['hash', [4, 1, 107, ...BILLION, 1, 97, 1, 98]],
  ['field', [4, 1, 107, 1, ...HALF_GIGABYTE, 97]],
  ['sorted set', [3, 1, 107, ...BILLION, 1, 97, 1, 49]],
  ['pending list', [19, 1, 107, ...EMPTY_STREAM, 1, 1, 103, 0, 0, 0, ...BILLION, ...Array(25).fill(0)]],
])('the stated size of a %s takes no memory', (_, bytes) => {
  const { core } = start();
  const loader = new RdbLoader(core);
  const before = process.memoryUsage().arrayBuffers;
  loader.feed(Uint8Array.from([...Buffer.from('REDIS0011'), ...bytes]));
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 21);
  expect(() => loader.finish()).toThrow('cut short');
});

describe('a string that arrives in pieces', () => {
  const text = 'some text '.repeat(5000);
  const fileOf = (...entries) =>
    written({}, (writer) => {
      for (const entry of entries) writer.key({ db: 0, key: 'k', value: string(text), ...entry });
    });
  const load = (engine, file, options) => {
    const loader = new RdbLoader(engine.core, options);
    feedAll(loader, file, 50, () => engine.call('SET', 'other', 'v'));
    return loader.finish();
  };

  test.each(['flush', 'append'])('keeps its deadline and idle time under %s', (policy) => {
    const engine = start();
    load(engine, fileOf({ expiresAt: 4102444800000, idleSeconds: 50 }), { policy });
    engine.core.check();
    expect(engine.call('OBJECT', 'IDLETIME', 'k')).toBe(50);
    expect([engine.call('GET', 'k'), engine.call('PEXPIRETIME', 'k')]).toEqual([text, 4102444800000]);
  });

  test('is dropped if it has expired, and refused if its key cannot be', () => {
    expect(load(start(), fileOf({ expiresAt: 1 }))).toMatchObject({ loadedKeys: 0, expiredKeys: 1 });
    expect(() => load(start(), fileOf({}, {}))).toThrow('twice');
    expect(() => load(start(), fileOf({ db: 16 }))).toThrow('beyond');
    expect(() => load(start(), fileOf({ metadata: Slice.from('\0') }))).toThrow('metadata');
  });
});

describe("a large hash's expired fields", () => {
  const fileOf = (...fields) =>
    Uint8Array.from([
      ...Buffer.from('REDIS0012'),
      ...[22, 1, 107, fields.length],
      ...fields.flatMap(([name, isDue]) => [isDue ? 1 : 0, 1, name.charCodeAt(0), 1, 118]),
      ...[255, ...Array(8).fill(0)],
    ]);
  const load = (file, { core } = start()) => {
    const loader = new RdbLoader(core);
    feedAll(loader, file, file.length);
    return loader.finish();
  };

  test('are left out as they arrive', () => {
    const engine = start();
    load(fileOf(['a', true], ['b', false], ['c', true]), engine);
    expect(engine.call('HKEYS', 'k')).toEqual(['b']);
    expect(load(fileOf(['a', true]))).toMatchObject({ loadedKeys: 0, expiredKeys: 1 });
  });

  test.each([
    [true, true],
    [true, false],
    [false, true],
  ])('may still not come twice (%s, %s)', (first, second) => {
    expect(() => load(fileOf(['a', first], ['a', second]))).toThrow('"a" is in the hash twice');
  });
});

test('pending entries come back in the order of their delivery, however that relates to their IDs', () => {
  const random = new Random(1);
  const source = start();
  source.call('XGROUP', 'CREATE', 'k', 'g', 0, 'MKSTREAM');
  for (let i = 1; i <= 300; i++) source.call('XADD', 'k', `${i}-0`, 'f', 'v');
  source.call('XREADGROUP', 'GROUP', 'g', 'first', 'STREAMS', 'k', '>');
  const ids = Array.from({ length: 300 }, (_, i) => `${i + 1}-0`);
  const times = new Map(ids.map((id) => [id, 1000 + random.below(20)]));
  for (const [id, time] of times) source.call('XCLAIM', 'k', 'g', `c${random.below(3)}`, 0, id, 'TIME', time);
  const released = ['200-0', '7-0', '300-0', '1-0'];
  for (const id of released) source.call('XNACK', 'k', 'g', 'FAIL', 'IDS', 1, id);
  const expected = [
    ...released,
    ...ids.filter((id) => !released.includes(id)).sort((a, b) => times.get(a) - times.get(b)),
  ];

  const [loaded, restored] = [start(), start()];
  loadRdb(loaded.core, saved(source.core));
  restored.call(
    'RESTORE',
    'k',
    0,
    dump([...readRdb(saved(source.core))].find(({ kind }) => kind === 'key').value),
  );
  for (const { core, call } of [loaded, restored]) {
    core.check();
    const [[, entries]] = call('XREADGROUP', 'GROUP', 'g', 'last', 'CLAIM', 1, 'STREAMS', 'k', '>');
    expect(entries.map(([id]) => id)).toEqual(expected);
  }
});
