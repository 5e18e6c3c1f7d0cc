import { crc64, Random } from '@russet/bytes/internals';
import { SlicedSave } from '@russet/keyspace/host';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { rawClient } from '../../../tests/support/recorded';
import { attempt, digestOf, follow, start } from './support';

const items = (count, from = 0) => Array.from({ length: count }, (_, i) => `item ${from + i}`);
const field = (db, command, key, name) => {
  const fields = db.call(command, key);
  return fields[fields.indexOf(name) + 1];
};

/** Copies a filter, and gives the lengths of its chunks. */
function copyInChunks(db, family, from, to) {
  const lengths = [];
  for (let iterator = 0; ; ) {
    const [next, chunk] = db.callBytes(`${family}.SCANDUMP`, from, iterator);
    if (next === 0) return lengths;
    db.call(`${family}.LOADCHUNK`, to, next, chunk);
    lengths.push(chunk.length);
    iterator = next;
  }
}

test.for([
  ['BF', ['BF.RESERVE', 'a', 0.01, 13_000_000], [73, 2 ** 24, 1_142_888]],
  ['CF', ['CF.RESERVE', 'a', 2 ** 24, 'BUCKETSIZE', 3], [38, 2 ** 24, 2 ** 23]],
])('%s.SCANDUMP gives a large filter in chunks of 16 MB', ([family, reserve, lengths]) => {
  const db = start();
  db.call(...reserve);
  db.call(`${family}.INSERT`, 'a', 'ITEMS', ...items(500));
  expect(copyInChunks(db, family, 'a', 'b')).toEqual(lengths);
  expect(db.call(`${family}.MEXISTS`, 'b', ...items(501))).toEqual([...Array(500).fill(1), 0]);
});

test('an old Bloom filter keeps its hashes of 32 bits', () => {
  const db = start();
  db.call('BF.RESERVE', 'new', 0.01, 10);
  const [, header] = db.callBytes('BF.SCANDUMP', 'new', 0);
  header[12] = 1;
  db.call('BF.LOADCHUNK', 'old', 1, header);
  for (const key of ['old', 'new']) db.call('BF.MADD', key, ...items(5));
  db.call('RESTORE', 'copy', 0, db.callBytes('DUMP', 'old'));
  expect(db.call('BF.DEBUG', 'copy')[1]).toContain('hashwidth:32');
  expect(db.call('BF.MEXISTS', 'copy', ...items(6))).toEqual([1, 1, 1, 1, 1, 0]);
  expect(db.callBytes('BF.SCANDUMP', 'copy', 1)).not.toEqual(db.callBytes('BF.SCANDUMP', 'new', 1));
});

test('a t-digest of one value, as Redis saves it, has that value again', () => {
  const db = start();
  db.call('TDIGEST.CREATE', 'empty');
  const payload = Buffer.from(db.callBytes('DUMP', 'empty'));
  // The minimum, the maximum, and the number and weight of the unmerged values.
  for (const at of [20, 29]) payload.writeDoubleLE(2.5, at);
  payload[43] = 1;
  payload.writeDoubleLE(1, 56);
  payload.writeBigUInt64LE(crc64(payload.subarray(0, -8)), payload.length - 8);
  db.call('RESTORE', 'lone', 0, payload);
  db.call('TDIGEST.ADD', 'lone', 4);
  expect(db.call('TDIGEST.BYRANK', 'lone', 0, 1)).toEqual(['2.5', '4']);
});

test('a bad increment in the middle of TOPK.INCRBY is an error in its place', () => {
  const db = start();
  db.call('TOPK.RESERVE', 't', 3, 100, 3, 0.9);
  expect(db.call('TOPK.INCRBY', 't', 'a', 2, 'b', 'x', 'c', 3).map((each) => each?.name)).toEqual([
    undefined,
    'ReplyError',
    undefined,
  ]);
  expect(db.call('TOPK.LIST', 't', 'WITHCOUNT')).toEqual(['c', 3, 'a', 2]);
});

test('CMS.MERGE reads no source that ACL keeps from the caller', () => {
  const db = start();
  for (const key of ['mine', 'secret']) db.call('CMS.INITBYDIM', key, 4, 2);
  db.call('ACL', 'SETUSER', 'ann', 'on', 'nopass', '~mine', '+@all');
  const ann = rawClient(db.core);
  ann.call('AUTH', 'ann', '');
  expect(ann.call('CMS.MERGE', 'mine', 1, 'mine')).toBe('+OK\r\n');
  expect(ann.call('CMS.MERGE', 'mine', 1, 'secret')).toMatch(/^-NOPERM/);
});

test('the cuckoo settings bound each other, in any order', () => {
  const db = start({ config: { 'cf-bucket-size': 200, 'cf-initial-size': 400 } });
  expect(() => db.call('CONFIG', 'SET', 'cf-initial-size', 399)).toThrow('range [400, 1073741824]');
  expect(db.call('CONFIG', 'SET', 'cf-initial-size', 4, 'cf-bucket-size', 2)).toBe('OK');
});

describe('limits', () => {
  test.for([
    ['BF.RESERVE k 0.0001 1073741824', 'ERR a filter or sketch must be smaller than 2 GB'],
    ['CMS.INITBYDIM k 100000000 6', 'ERR a filter or sketch must be smaller than 2 GB'],
    ['CMS.INITBYDIM k 9223372036854775807 1', 'ERR width must be a whole number from 1 to'],
    ['CMS.INITBYDIM k 1 65536', 'ERR depth must be a whole number from 1 to 65535'],
    ['CMS.INITBYPROB k 0.1 1e-300', 'ERR depth must be'],
    ['TOPK.RESERVE k 1000001', 'ERR k must be a whole number from 1 to 1000000'],
    ['TOPK.RESERVE k 1 100000000 3 0.9', 'ERR a filter or sketch must be smaller than 2 GB'],
    ['TDIGEST.CREATE k COMPRESSION 1000001', 'ERR compression must be a whole number from 1 to 1000000'],
  ])('%s is refused', ([command, message]) => {
    const db = start();
    expect(() => db.call(...command.split(' '))).toThrow(message);
    expect(db.call('DBSIZE')).toBe(0);
  });

  test.for([
    'BF.RESERVE k 0.01 10000000',
    'BF.INSERT k CAPACITY 10000000 ITEMS a',
    'CF.RESERVE k 20000000',
    'CMS.INITBYDIM k 1000000 3',
    'TOPK.RESERVE k 1 1000000 2 0.9',
  ])('%s evicts nothing under a smaller maxmemory', (command) => {
    const db = start({ config: { maxmemory: '10mb', 'maxmemory-policy': 'allkeys-lru' } });
    db.call('SET', 'other', 1);
    expect(() => db.call(...command.split(' '))).toThrow('OOM');
    expect(db.call('KEYS', '*')).toEqual(['other']);
  });

  test.for([
    ['BF', ['BF.RESERVE', 'k', 1e-9, 100, 'EXPANSION', 32768], 'BF.CARD'],
    ['CF', ['CF.RESERVE', 'k', 512, 'EXPANSION', 32768], 'CF.DEBUG'],
  ])(
    '%s items that need more than maxmemory are refused, and reach no replica',
    ([family, reserve, read]) => {
      const db = start({ config: { maxmemory: '10mb' } });
      const replica = follow(db);
      db.call(...reserve);
      const replies = db.call(`${family}.INSERT`, 'k', 'ITEMS', ...items(600));
      const [refused] = items(1, replies.length - 1);
      expect(replies.pop().message).toMatch(/^OOM/);
      expect(new Set(replies)).toEqual(new Set([1]));
      expect(() => db.call(`${family}.ADD`, 'k', refused)).toThrow('OOM');
      expect(db.call(`${family}.INSERT`, 'k', 'ITEMS', refused)).toHaveLength(1);
      expect([digestOf(replica), replica.call(read, 'k')]).toEqual([digestOf(db), db.call(read, 'k')]);
    },
  );

  test('memory that the system refuses leaves no trace', () => {
    const db = start();
    db.call('BF.RESERVE', 'grows', 0.01, 1, 'EXPANSION', 32768);
    db.call('BF.ADD', 'grows', 'a');
    db.call('CMS.INITBYDIM', 'sketch', 10_000, 1);
    const before = [digestOf(db), db.core.context.heap.usedBytes];
    const replica = follow(db);
    onTestFinished(() => vi.unstubAllGlobals());
    const refusing = (target, args) => {
      if (args[0] > 30_000) throw new RangeError('Array buffer allocation failed');
      return new target(...args);
    };
    vi.stubGlobal('Uint8Array', new Proxy(Uint8Array, { construct: refusing }));
    for (const command of [
      'BF.ADD grows b',
      'CF.RESERVE k 100000',
      'TOPK.RESERVE k 5000',
      'CMS.MERGE sketch 1 sketch',
    ])
      expect(attempt(db, ...command.split(' ')).message).toMatch(/^OOM .* the system refused/);
    vi.unstubAllGlobals();
    expect([digestOf(db), db.core.context.heap.usedBytes]).toEqual(before);
    expect(digestOf(replica)).toBe(before[0]);
  });

  test('a t-digest refuses more weight than it can count', () => {
    const db = start();
    db.call('TDIGEST.CREATE', 'k', 'COMPRESSION', 1);
    db.call('TDIGEST.ADD', 'k', 1, 2);
    for (let i = 0; i < 51; i++) db.call('TDIGEST.MERGE', 'k', 1, 'k');
    expect(() => db.call('TDIGEST.MERGE', 'k', 1, 'k')).toThrow('ERR T-Digest: overflow detected');
    expect(field(db, 'TDIGEST.INFO', 'k', 'Observations')).toBe(2 ** 52);
    db.core.check();
  });

  test('a small filter takes little more than its bits', () => {
    const db = start();
    db.call('BF.ADD', 'bloom', 'a');
    db.call('TDIGEST.CREATE', 'digest');
    expect(db.call('MEMORY', 'USAGE', 'bloom')).toBeLessThan(450);
    expect(db.call('MEMORY', 'USAGE', 'digest')).toBeLessThan(700);
  });

  test('reading a t-digest adds only its merged centroids to its memory', () => {
    const db = start();
    db.call('TDIGEST.CREATE', 'k');
    db.call('TDIGEST.ADD', 'k', ...Array(600).keys());
    const before = db.call('MEMORY', 'USAGE', 'k');
    db.call('TDIGEST.QUANTILE', 'k', 0.5);
    expect(db.call('MEMORY', 'USAGE', 'k')).toBeLessThan(before * 1.2);
  });
});

test('`describe` shows a t-digest as it is, and merges nothing', () => {
  const db = start();
  db.call('TDIGEST.CREATE', 'k');
  db.call('TDIGEST.ADD', 'k', 2, 1);
  const waiting = [2, 1].map((mean) => ({ mean, weight: 1 }));
  expect(db.describe('k').layout).toMatchObject({ centroids: [], waiting });
  expect(field(db, 'TDIGEST.INFO', 'k', 'Unmerged nodes')).toBe(2);
});

test("a replica's t-digest follows the primary's reads, and not its own", () => {
  const db = start();
  db.call('TDIGEST.CREATE', 'k', 'COMPRESSION', 10);
  const replica = follow(db);
  const random = new Random(1);
  for (let i = 0; i < 400; i++) {
    db.call('TDIGEST.ADD', 'k', random.below(1000));
    if (i % 90 === 0) db.call('TDIGEST.QUANTILE', 'k', 0.5);
    if (i % 7 === 0) replica.call('TDIGEST.QUANTILE', 'k', 0.5);
  }
  expect(replica.callBytes('DUMP', 'k')).toEqual(db.callBytes('DUMP', 'k'));
});

test('large values are saved in slices as they were, whatever changes them meanwhile', () => {
  const db = start();
  db.call('BF.RESERVE', 'bloom', 0.01, 50_000);
  db.call('CF.RESERVE', 'cuckoo', 2 ** 15, 'BUCKETSIZE', 1, 'MAXITERATIONS', 1);
  for (const key of ['counted', 'merged']) db.call('CMS.INITBYDIM', key, 5000, 3);
  db.call('TOPK.RESERVE', 'top', 50, 2000, 3, 0.9);
  const add = (batch) => {
    db.call('BF.MADD', 'bloom', ...batch);
    db.call('CF.INSERT', 'cuckoo', 'ITEMS', ...batch);
    for (const key of ['counted', 'merged'])
      db.call('CMS.INCRBY', key, ...batch.flatMap((item) => [item, 2]));
    db.call('TOPK.ADD', 'top', ...batch);
  };
  add(items(12_000));
  expect(field(db, 'CF.INFO', 'cuckoo', 'Number of filters')).toBeGreaterThan(1);
  const before = digestOf(db);
  const chunks = [];
  const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk));
  add(items(1));
  for (const item of items(12_000)) db.call('CF.DEL', 'cuckoo', item);
  expect(field(db, 'CF.INFO', 'cuckoo', 'Number of filters')).toBe(1);
  db.call('CMS.MERGE', 'merged', 2, 'merged', 'counted');
  db.call('BF.LOADCHUNK', 'bloom', 60_001, new Uint8Array(9000).fill(1));
  let steps = 0;
  for (; !save.step(0); steps++) add(items(3, 20_000 + steps * 3));
  expect(steps).toBeGreaterThan(3);
  expect(digestOf(start({ rdb: Buffer.concat(chunks) }))).toBe(before);
  db.core.check();
});
