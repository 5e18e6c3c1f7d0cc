import { Random, Slice } from '@russet/bytes/internals';
import { SlicedSave } from '@russet/keyspace/host';
import { readDump, readModuleValue } from '@russet/rdb';
import { connect } from '@russet/resp/client';
import { vectorSet } from '@russet/vector-set/extension';
import { describe, expect, onTestFinished, test } from 'vitest';
import { REDIS_SERVER, startRedis } from '../../../tests/support/real-redis';
import { replayRecordings } from '../../../tests/support/recorded';
import { blobOf, fixture, payloadOf, pick, randomVector, start, stateOf } from './support';

const SHAPES = {
  q8: [[], 40, []],
  floats: [[], 37, ['NOQUANT']],
  bits: [[], 200, ['BIN']],
  reduced: [['REDUCE', 70], 80, ['NOQUANT']],
};

function addition(random, key, name) {
  const [before, dimensions, after] = SHAPES[key];
  const attributes = random.below(2) ? ['SETATTR', `{"n":${random.below(9)}}`] : [];
  return [
    'VADD',
    key,
    ...before,
    'FP32',
    blobOf(randomVector(random, dimensions)),
    name,
    ...after,
    'M',
    6,
    'EF',
    20,
    ...attributes,
  ];
}

describe('the replies of Redis 8.8', () => {
  replayRecordings(JSON.parse(fixture('recorded.json')), [vectorSet]);
});

describe('a file of Redis 8.8', () => {
  replayRecordings(JSON.parse(fixture('redis-8.8.rdb.json')), [vectorSet], { rdb: fixture('redis-8.8.rdb') });
});

test("a file of Russet's loads, and is saved to the same bytes", () => {
  const db = start({ rdb: fixture('russet.rdb'), config: { rdbcompression: 'no' } });
  expect(db.call('VSIM', 'points', 'VALUES', 3, 1, 0, 0, 'FILTER', '.n > 1')).toEqual(['2', '3']);
  expect(db.call('VEMB', 'reduced', 'a')).toEqual(['5', '-1']);
  for (const key of ['points', 'reduced'])
    expect(fixture('russet.rdb').includes(db.callBytes('DUMP', key).subarray(1, -10))).toBe(true);
});

test('VINFO counts attributes and ids, and numbers the sets', () => {
  const db = start();
  db.call('HELLO', 3);
  for (const key of ['first', 'second']) db.call('VADD', key, 'VALUES', 2, 1, 2, 'a', 'SETATTR', '{}');
  db.call('VADD', 'second', 'VALUES', 2, 2, 1, 'a');
  db.call('VADD', 'second', 'VALUES', 2, 2, 1, 'b', 'CAS', 'SETATTR', '{}');
  db.call('RENAME', 'second', 'renamed');
  expect(db.call('VINFO', 'renamed')).toMatchObject({
    size: 2,
    'attributes-count': 2,
    'vset-uid': 1,
    'hnsw-max-node-uid': 3,
  });
  expect(db.call('VLINKS', 'renamed', 'a', 'WITHSCORES').at(-1)).toEqual({ b: expect.closeTo(1) });
});

test('a query is projected even if that keeps its dimensions', () => {
  const db = start();
  db.call('VADD', 'k', 'REDUCE', 2, 'VALUES', 2, 1, 0, 'a', 'NOQUANT');
  expect(Number(db.call('VSIM', 'k', 'VALUES', 2, 1, 0, 'WITHSCORES')[1])).toBeCloseTo(1, 6);
});

test('vectors that are not finite come last, and leave the graph whole', () => {
  const random = new Random(1);
  const db = start();
  for (let i = 0; i < 150; i++) {
    const vector = i % 3 ? randomVector(random, 4) : [pick(random, [Number.NaN, 1 / 0]), 1, 0, 0];
    db.call('VADD', 'k', 'FP32', blobOf(vector), i, 'NOQUANT', 'M', 4);
  }
  const found = db.call('VSIM', 'k', 'ELE', 1, 'COUNT', 101, 'WITHSCORES');
  expect([found[0], found.indexOf('nan')]).toEqual(['1', 201]);
  db.core.check();
});

test('VRANDMEMBER draws each element, and with a positive count only once', () => {
  const db = start();
  for (let i = 0; i < 9; i++) db.call('VADD', 'k', 'VALUES', 1, 1, i);
  const draws = Array.from({ length: 100 }, () => db.call('VRANDMEMBER', 'k', 5));
  expect(draws.filter((draw) => new Set(draw).size !== 5)).toEqual([]);
  expect([new Set(draws.flat()).size, new Set(db.call('VRANDMEMBER', 'k', -400)).size]).toEqual([9, 9]);
});

test.for([
  [['VADD', 'new', 'FP32', Buffer.alloc(4 * 65_537), 'a'], 'ERR invalid vector specification'],
  [['VADD', 'new', 'REDUCE', 1025, 'FP32', Buffer.alloc(4 * 65_536), 'a'], 'at most 67108864 cells'],
  [['VADD', 'new', 'REDUCE', 1024, 'FP32', Buffer.alloc(4 * 65_536), 'a'], 'OOM'],
  [['VRANDMEMBER', 'k', '-9223372036854775808'], 'at most 30000000 elements'],
  [
    ['VSIM', 'k', 'ELE', 'a', 'FILTER', '('.repeat(2000)],
    'ERR FILTER expression is nested more than 1000 deep',
  ],
])('what passes a limit is refused (%#)', ([command, message]) => {
  const db = start({ config: { maxmemory: '50mb' } });
  db.call('VADD', 'k', 'VALUES', 1, 1, 'a');
  expect(() => db.call(...command)).toThrow(message);
  expect(db.call('KEYS', '*')).toEqual(['k']);
});

test('memory follows the elements up and down, and a tiny set takes little', () => {
  const random = new Random(1);
  const db = start();
  const { heap } = db.core.context;
  db.call('VADD', 'k', 'FP32', blobOf(randomVector(random, 8192)), 'kept');
  const before = heap.usedBytes;
  for (let i = 0; i < 200; i++) db.call('VADD', 'k', 'FP32', blobOf(randomVector(random, 8192)), i, 'EF', 4);
  expect(db.describe('k').layout.storage).toBe('own memory');
  expect(db.call('MEMORY', 'USAGE', 'k') / (201 * 8192)).toBeCloseTo(1.03, 1);
  for (let i = 0; i < 200; i++) db.call('VREM', 'k', i);
  expect(heap.usedBytes - before).toBeLessThan(6 * 8192);
  db.call('VADD', 'tiny', 'VALUES', 3, 1, 2, 3, 'a');
  expect(db.call('MEMORY', 'USAGE', 'tiny')).toBeLessThan(512);
});

test('a set is saved in slices as it was, whatever changes it meanwhile', () => {
  const random = new Random(1);
  const db = start();
  const keys = Object.keys(SHAPES);
  for (const key of keys) for (let i = 0; i < 400; i++) db.call(...addition(random, key, i));
  const dumps = (engine) => keys.map((key) => Buffer.from(engine.callBytes('DUMP', key)).toString('hex'));
  const before = dumps(db);
  const chunks = [];
  const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk));
  let steps = 0;
  do {
    for (const key of keys) {
      for (let i = 0; i < 8; i++) db.call('VREM', key, random.below(400));
      for (let i = 0; i < 6; i++) db.call(...addition(random, key, random.below(600)));
      db.call('VSETATTR', key, random.below(400), pick(random, ['', '{}']));
    }
    db.call('MEMORY', 'PURGE');
    steps++;
  } while (!save.step(0));
  expect(steps).toBeGreaterThan(8);
  expect(dumps(start({ rdb: Buffer.concat(chunks) }))).toEqual(before);
  db.core.check();
});

describe('RESTORE', () => {
  const ONE = 0x3f800000;
  function node(
    name,
    id,
    levels,
    { limit = 8, worst = 0, form = 1, vector = blobOf([1, 0]), more = [] } = {},
  ) {
    const lists = levels.flatMap((links) => [links.length, limit, ...links, ...(form ? [worst] : [])]);
    const numbers = [id, levels.length - 1 + form * 2 ** 24, ...lists, ONE, ...more];
    return [Buffer.from(name), vector, numbers.length, ...numbers];
  }
  const setOf = (nodes, { dimensions = 2, count = nodes.length, shape = 4 * 256, rest = [0] } = {}) =>
    payloadOf([dimensions, count, shape, ...rest, ...nodes.flat()]);
  const lone = node('a', 1, [[]]);

  test.for([
    ['ids in any order', [node('a', 9, [[2]]), node('b', 2, [[9]])]],
    ['the form without worst links', [node('a', 1, [[2]], { form: 0 }), node('b', 2, [[1]], { form: 0 })]],
    ['a graph in two parts', [node('a', 1, [[], []]), node('b', 2, [[], []])]],
  ])('takes %s', ([, nodes]) => {
    const db = start();
    db.call('RESTORE', 'k', 0, setOf(nodes));
    db.call('VADD', 'k', 'VALUES', 2, 0, 1, 'c', 'NOQUANT', 'M', 4);
    expect(db.call('VSIM', 'k', 'ELE', 'c').sort()).toEqual(['a', 'b', 'c']);
    db.core.check();
  });

  test.for([
    ['goes one way', [node('a', 1, [[2]]), node('b', 2, [[]])]],
    ['goes one way', [node('a', 1, [[2]]), node('b', 2, [[3]]), node('c', 3, [[1]])]],
    ['links to itself', [node('a', 1, [[1]])]],
    ['join the same nodes', [node('a', 1, [[2, 2]]), node('b', 2, [[1, 1]])]],
    ['leads nowhere', [node('a', 1, [[2], [2]]), node('b', 2, [[1]])]],
    ['leads nowhere', [node('a', 1, [[7]])]],
    ['one id', [lone, node('b', 1, [[]])]],
    ['one name', [lone, node('a', 2, [[]])]],
    ['id cannot be', [node('a', 2n ** 63n, [[]])]],
    ['limit on links', [node('a', 1, [[]], { limit: 16_385 })]],
    ['worst link', [node('a', 1, [[2]], { worst: 1 }), node('b', 2, [[1]])]],
    ['level cannot be', [node('a', 1, [[]], { form: 2 })]],
    ['too many numbers', [node('a', 1, [[]], { more: [0] })]],
    ['too few numbers', [lone.with(2, 5)]],
    ['a vector cannot take 8 bytes', [lone], { dimensions: 3 }],
    ['out of range', [node('a', 1, [[]], { vector: Buffer.of(0x80, 1) })], { shape: 4 * 256 + 1 }],
    ['out of range', [node('a', 1, [[]], { vector: Buffer.alloc(8, 4) })], { shape: 4 * 256 + 2 }],
    ['number of elements cannot be 0', []],
    ['number of elements', [lone], { count: 2 ** 40 }],
    ['dimensions', [lone], { dimensions: 65_537 }],
    ['quantization', [lone], { shape: 4 * 256 + 3 }],
    ['M and quantization', [lone], { shape: 256 }],
    ['flags', [lone], { rest: [4] }],
    ['matrix cannot take', [lone], { rest: [1, 65_536, Buffer.alloc(8)] }],
  ])('refuses a payload, and frees it: %s (%#)', ([reason, nodes, header]) => {
    const db = start();
    const { heap } = db.core.context;
    const { usedBytes } = heap;
    const payload = setOf(nodes, header);
    expect(() => db.call('RESTORE', 'k', 0, payload)).toThrow('ERR Bad data format');
    const { body } = readDump(Slice.from(payload)).value;
    expect(() => readModuleValue(body, (input) => vectorSet.types[0].load(input, heap))).toThrow(reason);
    expect(heap.usedBytes).toBe(usedBytes);
  });
});

describe.skipIf(!REDIS_SERVER)('with Redis', () => {
  async function startPeer() {
    const server = await startRedis();
    const redis = await connect({ port: server.port });
    onTestFinished(() => {
      redis.close();
      return server.close();
    });
    return redis;
  }

  /** Both have the same elements, and `searcher` finds the nearest in a graph that the other built. */
  async function expectSameSet(db, redis, searcher, key) {
    const names = db.call('VRANGE', key, '-', '+');
    const ask = async (server, ...command) => (await server.call(...command))?.toString();
    expect(await ask(redis, 'VRANGE', key, '-', '+')).toBe(`${names}`);
    let hits = 0;
    for (const name of names.slice(0, 20)) {
      for (const command of ['VEMB', 'VGETATTR'])
        expect(await ask(redis, command, key, name)).toBe(await ask(db, command, key, name));
      // Redis sorts the links that it loads.
      const linksIn = async (server) =>
        (await server.call('VLINKS', key, name)).map((level) => level.map(String).sort());
      expect(await linksIn(redis)).toEqual(await linksIn(db));
      const scores = async (server, ...options) =>
        (await ask(server, 'VSIM', key, 'ELE', name, 'WITHSCORES', ...options))
          .split(',')
          .filter((_, i) => i % 2);
      const truth = await scores(searcher, 'TRUTH');
      hits += (await scores(searcher, 'EF', 60)).filter((score) => Number(score) >= Number(truth[9])).length;
    }
    expect(hits / 200).toBeGreaterThan(0.9);
  }

  test('it loads, searches and changes our sets, and we its', { timeout: 120_000 }, async () => {
    const random = new Random(1);
    const redis = await startPeer();
    const db = start();
    const churn = (key) => [
      ...Array.from({ length: 400 }, () => addition(random, key, random.below(600))),
      ...Array.from({ length: 150 }, () => ['VREM', key, random.below(600)]),
    ];
    for (const key of Object.keys(SHAPES)) {
      for (const command of churn(key)) db.call(...command);
      await redis.call('RESTORE', key, 0, db.callBytes('DUMP', key));
      await expectSameSet(db, redis, redis, key);
      await Promise.all(churn(key).map((command) => redis.call(...command)));
      db.call('RESTORE', key, 0, await redis.call('DUMP', key), 'REPLACE');
      await expectSameSet(db, redis, db, key);
      for (const command of churn(key)) db.call(...command);
      await redis.call('RESTORE', key, 0, db.callBytes('DUMP', key), 'REPLACE');
    }
    expect(stateOf(start({ rdb: db.snapshot() }))).toBe(stateOf(db));
    db.core.check();
  });
});
