import { SlicedSave } from '@russet/keyspace/host';
import { startCluster } from 'russet';
import { describe, expect, onTestFinished, test } from 'vitest';
import { rawClient } from '../../../tests/support/recorded';
import { LabelIndex } from '../src/label-index';
import { follow, start } from './support';

const RULE = 'TS.CREATE t; TS.CREATE c; TS.CREATERULE t c AGGREGATION sum 10; TS.MADD t 1 1 t 2 2';

describe('a rule', () => {
  test.for([
    'DEL c',
    'SET c text',
    'PEXPIREAT c 1',
    'MOVE c 1',
    'RENAME other c',
    'COPY other c REPLACE',
    'DEL c; TS.CREATE c',
    'COPY c spare; RENAME spare c',
  ])('ends when its target goes by %s', (change) => {
    const db = start();
    db.run(`${RULE}; TS.CREATE other; ${change}`);
    const before = db.run('DEBUG DIGEST-VALUE c');
    expect(db.info('t').rules).toEqual([]);
    db.run('TS.ADD t 11 1; TS.ADD t 3 1; TS.DEL t 0 1');
    expect(db.run('DEBUG DIGEST-VALUE c')).toEqual(before);
    expect(() => db.run('TS.DELETERULE t c')).toThrow('does not exist');
    expect(db.run('TS.CREATE u; TS.CREATERULE u t AGGREGATION max 5')).toBe('OK');
  });

  test.for(['DEL t', 'MOVE t 1', 'DEL t; TS.ADD t 5 5', 'COPY t u; RENAME u t'])(
    'ends when its source goes by %s',
    (change) => {
      const db = start();
      db.run(`${RULE}; ${change}`);
      expect([db.info('c').sourceKey, db.run('TS.GET c LATEST')]).toEqual([null, []]);
      expect(db.run('TS.CREATE d; TS.CREATERULE c d AGGREGATION max 5')).toBe('OK');
    },
  );

  test('ends on a replica too when its target expires or is evicted', () => {
    const db = start();
    const follower = follow(db);
    db.run(
      `DEBUG SET-ACTIVE-EXPIRE 0; ${RULE}; TS.CREATE d; TS.CREATERULE t d AGGREGATION max 10; PEXPIRE c 50; EXPIRE d 500`,
    );
    db.clock.advance(100);
    db.run('TS.ADD t 11 1');
    expect([db.info('t').rules.length, follower.digest()]).toEqual([1, db.digest()]);
    db.run(
      'CONFIG SET maxmemory-policy volatile-ttl maxmemory 1; PING; CONFIG SET maxmemory 0; TS.ADD t 21 1',
    );
    expect([db.info('t').rules, follower.digest()]).toEqual([[], db.digest()]);
  });

  test.for([
    ['SWAPDB 0 1; SELECT 1', 't', 'c'],
    ['reload', 't', 'c'],
    ['MOVE t 1; MOVE c 1; SELECT 1', 't', 'c'],
    ['RENAME t x; RENAME c t; RENAMENX x c', 'c', 't'],
    ['RENAME t t; RENAME c c', 't', 'c'],
    ['TS.CREATE d; TS.CREATERULE t d AGGREGATION max 5; DEL d; RENAME c d', 't', 'd'],
  ])('goes on after %s', ([change, source, target]) => {
    const db = start();
    db.run(`${RULE}; ${change}; TS.ADD ${source} 11 4`);
    expect(db.run(`TS.RANGE ${target} - + LATEST`)).toEqual([
      [0, '3'],
      [10, '4'],
    ]);
    expect([db.info(source).rules, db.info(target).sourceKey]).toEqual([[[target, 10, 'SUM', 0]], source]);
  });

  test.for([
    ['t', 'c'],
    ['c', 't'],
  ])('ends when %s is renamed to %s', ([from, to]) => {
    const db = start();
    db.run(`${RULE}; RENAME ${from} ${to}; TS.ADD ${to} 50 1`);
    expect(db.info(to)).toMatchObject({ rules: [], sourceKey: null });
  });

  test('is not made of the halves of two that have ended', () => {
    const db = start();
    db.run(
      `${RULE}; DEL c; TS.CREATE c; TS.CREATE u; TS.CREATERULE u c AGGREGATION max 5; DEL u; RENAME t u`,
    );
    expect(db.info('u').rules).toEqual([]);
  });

  test('opens the bucket before again when the open one is emptied', () => {
    const db = start();
    db.run(`${RULE}; TS.ADD t 25 4; TS.DEL t 20 +; TS.ADD t 3 8`);
    expect([db.run('TS.RANGE c - +'), db.run('TS.GET c LATEST')]).toEqual([[], [0, '11']]);
  });
});

describe('labels', () => {
  test('a query visits only the series of its most selective matcher, and the index keeps nothing of the deleted', () => {
    const index = new LabelIndex();
    let visits = 0;
    const items = Array.from({ length: 20_000 }, (_, i) => ({
      get labels() {
        visits++;
        return ['kind', 'cpu', 'host', `h${i >> 1}`, 'core', `${i & 1}`];
      },
    }));
    for (const item of items) index.add(item);
    visits = 0;
    const is = (name, ...values) => ({ name, values: new Set(values), isNegated: false });
    expect(index.find([is('kind', 'cpu'), is('host', 'h1', 'h7'), is('core', '0')])).toEqual([
      items[2],
      items[14],
    ]);
    expect(visits).toBeLessThan(20);
    for (const item of items) index.delete(item);
    expect(index).toEqual(new LabelIndex());
  });

  test('follow their keys through expiry, flushes, swaps and loads', () => {
    const db = start();
    const found = () => [db.run('TS.QUERYINDEX a=b'), db.run('TS.MGET FILTER a=b').map(([key]) => key)];
    db.run('DEBUG SET-ACTIVE-EXPIRE 0; TS.CREATE t LABELS a b; TS.CREATE u LABELS a b; PEXPIRE u 5');
    db.clock.advance(10);
    expect(found()).toEqual([['t'], ['t']]);
    const rdb = db.snapshot();
    db.run('SWAPDB 0 1; TS.CREATE t LABELS a other');
    expect(found()).toEqual([['t'], []]);
    for (let i = 0; i < 500; i++) db.run(`TS.CREATE k${i} LABELS a b`);
    db.run('FLUSHALL ASYNC');
    expect(found()).toEqual([[], []]);
    db.restore(rdb);
    expect(found()).toEqual([['t'], ['t']]);
  });

  test('a value may contain "="', () => {
    expect(start().run('TS.CREATE t LABELS q a=b; TS.CREATE u LABELS q a; TS.QUERYINDEX q=a=b')).toEqual([
      't',
    ]);
  });

  test('give samples only to a user who may read every series that matches', () => {
    const db = start();
    db.run('TS.ADD mine 1 1 LABELS a b own yes; TS.ADD theirs 1 1 LABELS a b');
    db.run('ACL SETUSER u on nopass %R~mine %W~theirs +@all');
    const user = rawClient(db.core);
    user.call('AUTH', 'u', 'x');
    expect(user.call('TS.MGET', 'FILTER', 'own=yes')).toContain('mine');
    for (const command of [['TS.MGET'], ['TS.MRANGE', '-', '+'], ['TS.MREVRANGE', '-', '+']])
      for (const caller of [[], ['EVAL', 'return redis.call(unpack(ARGV))', 0]])
        expect(user.call(...caller, ...command, 'FILTER', 'a=b')).toMatch(/^-.*doesn't have read permission/);
    // Names are no secret, as with KEYS.
    expect(user.call('TS.QUERYINDEX', 'a=b')).toContain('theirs');
  });
});

test('a replay depends on neither the clock nor the settings', () => {
  const db = start({
    config: {
      'ts-compaction-policy': 'twa:10m:1h:3m;max:1s:0d',
      'ts-retention-policy': '9223372036854775807',
      'ts-duplicate-policy': 'sum',
      'ts-encoding': 'uncompressed',
      'ts-ignore-max-val-diff': 0.1234567891,
    },
  });
  const follower = follow(db, { 'ts-compaction-policy': 'min:5m:0m', 'ts-chunk-size-bytes': 64 });
  db.clock.freeze(5000);
  db.run(
    'SET u_MAX_1000 taken; TS.CREATE plain LABELS uncompressed yes; TS.ADD t * 1 LABELS a b; TS.INCRBY u 2',
  );
  db.clock.advance(2000);
  db.run('TS.MADD t * 2 t * 3 none 1 1; TS.DECRBY u 1 TIMESTAMP *; TS.ADD t * 1 ON_DUPLICATE MAX');
  expect(db.run('KEYS *').sort()).toEqual([
    'plain',
    't',
    't_MAX_1000',
    't_TWA_10_3',
    'u',
    'u_MAX_1000',
    'u_TWA_10_3',
  ]);
  expect(db.info('t_TWA_10_3')).toMatchObject({
    chunkType: 'uncompressed',
    retentionTime: 3_600_000,
    totalSamples: 1,
  });
  expect([db.run('TS.GET t'), follower.digest()]).toEqual([[7000, '5'], db.digest()]);
});

test('EMPTY over a vast range is refused, unless COUNT bounds it', () => {
  const db = start();
  db.run('TS.ADD t 0 1 LABELS a b; TS.ADD t 9000000000000000000 2');
  for (const query of [
    'TS.RANGE t - + AGGREGATION sum 1 EMPTY',
    'TS.REVRANGE t 5 4000000000000000000 AGGREGATION twa 1 EMPTY',
    'TS.MREVRANGE - + COUNT 1 AGGREGATION sum 1 EMPTY FILTER a=b GROUPBY a REDUCE max',
  ])
    expect(() => db.run(query)).toThrow('more than 10000000 empty buckets');
  expect(db.run('TS.REVRANGE t - + COUNT 2 AGGREGATION sum 1 EMPTY')).toEqual([
    [9000000000000000000n, '2'],
    [8999999999999999999n, '0'],
  ]);
  expect(db.run('TS.RANGE t - + FILTER_BY_TS 0 AGGREGATION twa 4000000000000000000 EMPTY')).toHaveLength(3);
});

test('values are written with the fewest digits', () => {
  const db = start();
  const texts = [
    '1.000001',
    '-999999999.999999',
    '1000000000.5',
    '1.0000001',
    '4.35',
    '-1',
    '10',
    '9.99999E-1',
  ];
  for (const [i, text] of texts.entries()) db.call('TS.ADD', 't', i, text);
  expect(db.run('TS.RANGE t - +').map(([, text]) => text)).toEqual(texts);
  expect(db.run('TS.ADD u 1 1e308; TS.ADD u 1 1e308 ON_DUPLICATE SUM; TS.GET u')).toEqual([1, 'Infinity']);
});

test('a long series is saved in short slices, as it was, while it changes everywhere', () => {
  const db = start();
  db.run(
    'TS.CREATE t CHUNK_SIZE 128 DUPLICATE_POLICY LAST; TS.CREATE c; TS.CREATERULE t c AGGREGATION avg 100',
  );
  for (let i = 0; i < 40; i++)
    db.call(
      'TS.MADD',
      ...Array.from({ length: 500 }, (_, j) => ['t', (i * 500 + j) * 2, Math.sin(i + j)]).flat(),
    );
  const before = db.digest();
  const chunks = [];
  const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk), { sliceBytes: 4096 });
  let steps = 0;
  for (; !save.step(0); steps++) {
    db.run(`TS.ADD t ${40_000 + steps} 1; TS.ADD t ${40_000 + steps} 2; TS.ADD t ${39_001 - steps * 2} 3`);
    db.run(`TS.DEL t ${20_000 + steps * 300} ${20_200 + steps * 300}; MEMORY PURGE`);
    if (steps === 3) db.run('RENAME c d; TS.DEL t 39500 +; TS.ADD t 39499 1');
  }
  expect(steps).toBeGreaterThan(10);
  expect(start({ rdb: Buffer.concat(chunks) }).digest()).toBe(before);
});

test('in a cluster, any node answers for all shards, and rules stay within their slot', async () => {
  const cluster = await startCluster({ shards: 2, config: { 'ts-compaction-policy': 'sum:10m:0m' } });
  onTestFinished(() => cluster.close());
  const [first, second] = cluster.nodes.map(({ engine }) => engine);
  first.call('TS.ADD', '{b}', 1, 2, 'LABELS', 'kind', 'x');
  second.call('TS.ADD', 'a', 1, 3, 'LABELS', 'kind', 'x');
  for (const node of [first, second]) {
    expect(node.call('TS.QUERYINDEX', 'kind=x')).toEqual(['a', '{b}', '{b}_SUM_10']);
    expect(
      node.call('TS.MRANGE', '-', '+', 'LATEST', 'FILTER', 'kind=x', 'GROUPBY', 'kind', 'REDUCE', 'sum'),
    ).toEqual([
      [
        'kind=x',
        [],
        [
          [0, '2'],
          [1, '5'],
        ],
      ],
    ]);
  }
  await cluster.moveSlot('b');
  second.call('TS.ADD', '{b}', 11, 1);
  expect(first.call('TS.MGET', 'FILTER', 'aggregation=SUM')).toEqual([['{b}_SUM_10', [], [0, '2']]]);
});

test('a chunk too large for a slab is loaded, copied and added to', () => {
  const db = start();
  db.run('TS.CREATE t CHUNK_SIZE 1048576');
  db.call('TS.MADD', ...Array.from({ length: 4000 }, (_, i) => ['t', i, Math.sin(i)]).flat());
  db.run('reload; COPY t u; TS.ADD t 5000 2; TS.ADD u 5000 2');
  expect(db.run('TS.RANGE u 3999 +').map(([, text]) => Number(text))).toEqual([Math.sin(3999), 2]);
  expect(db.run('DEBUG DIGEST-VALUE t')).toEqual(db.run('DEBUG DIGEST-VALUE u'));
});
