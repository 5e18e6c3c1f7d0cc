import { Slice } from '@russet/bytes';
import { List } from '@russet/containers';
import { loadRdb, RdbLoader } from '@russet/keyspace/host';
import { describe, expect, test } from 'vitest';
import { FIXTURE_TIME } from '../../../../tests/support/rdb-fixtures';
import { written } from '../../../rdb/test/contents';
import { string, VERSIONS, writeSamples } from '../../../rdb/test/samples';
import { contentsThrough } from './commands-view';
import { saved, start } from './support';

const SAMPLES = written({}, writeSamples);
const LIBRARY = '#!lua name=old\nredis.register_function("g", function() return 1 end)';

function fileOf(...entries) {
  return written({}, (writer) => {
    for (const entry of entries) writer.key({ db: 0, key: 'k', value: string('loaded'), ...entry });
  });
}

function longList() {
  const list = new List({ listMaxListpackSize: 1 });
  list.pushTail('x'.repeat(9000), 'y');
  return list.cell;
}

function occupied() {
  const engine = start();
  engine.call('SET', 'k', 'old');
  engine.call('FUNCTION', 'LOAD', LIBRARY);
  return engine;
}

test.each(VERSIONS)('a version %i file comes back from the engine with the same data', (version) => {
  const [first, second] = [start({ 'rdb-version': version }), start()];
  loadRdb(first.core, written({ version }, writeSamples));
  expect(loadRdb(second.core, saved(first.core))).toMatchObject({ version, expiredKeys: 0 });
  second.core.check();
  expect(contentsThrough(second.call)).toEqual(contentsThrough(first.call));
});

test('keys and values of any length come back, however they follow one another', () => {
  const lengths = [0, 5, 128, 129, 3000, 16_384, 16_385, 40_000];
  const pairs = Array.from({ length: 150 }, (_, i) => [
    `${i}`.padEnd(lengths[i % 4], 'k'),
    `${i}`.padEnd(lengths[i % 50 < 40 ? i % 5 : i % 8], 'v'),
  ]);
  const { core, call } = start();
  loadRdb(core, fileOf(...pairs.map(([key, value]) => ({ key, value: string(value) }))));
  expect(pairs.filter(([key, value]) => call('GET', key) !== value)).toEqual([]);
});

test('clients see the old data until the load has finished, and then only the new', () => {
  const { core, call } = occupied();
  const loader = new RdbLoader(core);
  loader.feed(SAMPLES);
  expect(call('KEYS', '*')).toEqual(['k']);
  expect(loader.finish()).toMatchObject({ size: SAMPLES.length, aux: new Map([['origin', 'samples']]) });
  expect(call('EXISTS', 'k')).toBe(0);
  expect(contentsThrough(call).functions.map(({ name }) => name)).toEqual(['lib']);
});

describe('a failed load changes nothing and leaks nothing', () => {
  const withLibrary = (source) =>
    written({}, (writer) => {
      writeSamples(writer);
      writer.library(source);
    });

  test.each([
    [/cut short/, SAMPLES.subarray(0, -20)],
    [/checksum/, SAMPLES.with(-1, SAMPLES.at(-1) ^ 1)],
    [/the key is in database 0 twice \(key "k", offset 21\)/, fileOf({}, {})],
    // The repeat is met while it waits with other keys, and the later faults are not reported in its place.
    [
      /twice \(key "k", offset 21\)/,
      fileOf({}, {}, { key: 'list', value: longList() }, { key: 'x', expiresAt: 1 }),
    ],
    [/twice \(key "k", offset 21\)/, fileOf({}, {}, { key: 'list', value: longList() }, { db: 16 })],
    [/database 16 is beyond the 16/, fileOf({}, { db: 16 })],
    [/key metadata is not supported/, fileOf({ metadata: Slice.from('\0') })],
    [/a function library does not load: "ERR Error compiling/, withLibrary('#!lua name=bad\n(')],
  ])('%s', (cause, file) => {
    const { core, call } = occupied();
    const before = [contentsThrough(call), core.context.heap.usedBytes];
    expect(() => loadRdb(core, file)).toThrow(cause);
    core.reclaimer.purge();
    expect([contentsThrough(call), core.context.heap.usedBytes]).toEqual(before);
  });
});

test('append refuses a key that exists, and replace overwrites it', () => {
  const { core, call } = occupied();
  expect(() => loadRdb(core, fileOf({}), { policy: 'append' })).toThrow('twice');
  loadRdb(core, fileOf({}), { policy: 'replace' });
  expect([call('GET', 'k'), call('FCALL', 'g', 0)]).toEqual(['loaded', 1]);
});

test('a primary drops expired keys and fields; a replica and the base of an AOF keep them', () => {
  const source = start();
  source.call('SET', 'gone', 'v', 'PX', 10);
  source.call('HSET', 'emptied', 'f', 'v');
  source.call('HSET', 'thinned', 'f', 'v', 'g', 'v');
  for (const key of ['emptied', 'thinned']) source.call('HPEXPIRE', key, 10, 'FIELDS', 1, 'f');
  const loadLater = (options, isReplica = false) => {
    const { core, clock } = start();
    clock.advance(11);
    core.demands.set(core, { isReplica });
    return loadRdb(core, saved(source.core), options);
  };
  expect(loadLater({})).toMatchObject({ loadedKeys: 1, expiredKeys: 2 });
  expect(loadLater({ keepExpired: true })).toMatchObject({ loadedKeys: 3 });
  expect(loadLater({}, true)).toMatchObject({ loadedKeys: 3 });
});

test('loaded keys and fields expire unasked', () => {
  const source = start();
  source.call('SET', 'k', 'v', 'PXAT', FIXTURE_TIME + 10);
  source.call('HSET', 'h', 'f', 'v');
  source.call('HPEXPIRE', 'h', 10, 'FIELDS', 1, 'f');
  const { core, clock, call } = start();
  loadRdb(core, saved(source.core));
  clock.advance(11);
  expect(call('DBSIZE')).toBe(0);
});

test.each([
  ['allkeys-lru', 'IDLETIME', { idleSeconds: 1000 }, 1000],
  ['allkeys-lfu', 'FREQ', { frequency: 100 }, 100],
])('under %s, a key keeps its %s through a load and a save', (policy, property, attributes, value) => {
  const { core, call } = start({ 'maxmemory-policy': policy });
  loadRdb(core, fileOf(attributes));
  loadRdb(core, saved(core));
  expect(call('OBJECT', property, 'k')).toBe(value);
});

test('an absurd size hint takes little memory', () => {
  const { core } = start();
  loadRdb(
    core,
    written({}, (writer) => writer.databaseSize(0, 2 ** 40, 0)),
  );
  expect(core.context.heap.usedBytes).toBeLessThan(100_000);
});
