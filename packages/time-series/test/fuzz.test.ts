import { Random } from '@russet/bytes/internals';
import { ReplyError } from '@russet/keyspace';
import { SlicedSave } from '@russet/keyspace/host';
import { expect, test } from 'vitest';
import { timeSeries } from '../src/extension';
import { SeriesIndex } from '../src/extension/stored-series';
import { AGGREGATORS } from '../src/query/tally';
import { DUPLICATE_POLICIES } from '../src/series';
import { itemsOf, payloadOf } from './items';
import { follow, ROUNDS, start } from './support';

const ODD_WORDS = [
  '',
  '*',
  '-',
  '+',
  '-1',
  'nan',
  'inf',
  '1e308',
  '9007199254740993',
  '9223372036854775807',
  'LABELS',
  'COUNT',
  'EMPTY',
  'FILTER',
  'AGGREGATION',
  'GROUPBY',
  'a=(',
  '!=',
  'x,y',
];

function commandMaker(random) {
  const pick = (choices) => choices[random.below(choices.length)];
  const maybe = (text) => (random.below(3) === 0 ? ` ${text}` : '');
  const key = () => pick(['a', 'a', 'b', 'c', 'd']);
  let clock = 0;
  const time = () => {
    if (random.below(3) === 0) return Math.max(0, clock - random.below(80));
    clock += random.below(9);
    return clock;
  };
  const value = () => pick([1, 2.5, 'nan', -7, random.fraction() * 100]);
  const span = () => pick(['- +', `${time()} +`, `${time()} ${time()}`]);
  const buckets = () => `AGGREGATION ${pick(AGGREGATORS)} ${pick([3, 10, 50])}`;
  const options = () =>
    maybe(`RETENTION ${pick([0, 60])}`) +
    maybe('UNCOMPRESSED') +
    maybe('CHUNK_SIZE 48') +
    maybe(`DUPLICATE_POLICY ${pick(DUPLICATE_POLICIES)}`) +
    maybe('IGNORE 3 2') +
    maybe(`LABELS k ${pick(['x', 'y'])} k x n ${key()}`);
  const query = () =>
    span() +
    maybe('LATEST') +
    maybe(`FILTER_BY_TS ${time()} ${time()}`) +
    maybe('FILTER_BY_VALUE 0 50') +
    maybe('COUNT 3') +
    pick(['', `${maybe('ALIGN 7')} ${buckets()}${maybe('BUCKETTIMESTAMP ~')}${maybe('EMPTY')}`]);
  const add = () =>
    `TS.ADD ${key()} ${time()} ${value()}${maybe(`ON_DUPLICATE ${pick(DUPLICATE_POLICIES)}`)}${options()}`;
  const madd = () => `TS.MADD ${Array.from({ length: 6 }, () => `${key()} ${time()} ${value()}`).join(' ')}`;
  const rule = () => `TS.CREATERULE ${key()} ${key()} ${buckets()}${maybe('4')}`;
  const makers = [
    ...[add, add, add, madd, madd, madd, rule, rule],
    () => `TS.${pick(['CREATE', 'ALTER'])} ${key()}${options()}`,
    () => `TS.${pick(['INCRBY', 'DECRBY'])} ${key()} ${value()} TIMESTAMP ${time()}${options()}`,
    () => `TS.DEL ${key()} ${span()}`,
    () => `TS.${pick(['RANGE', 'REVRANGE'])} ${key()} ${query()}`,
    () =>
      `TS.${pick(['MRANGE', 'MREVRANGE'])} ${query()} FILTER k=(x,y)${maybe(`GROUPBY k REDUCE ${pick(AGGREGATORS)}`)}`,
    () =>
      pick([
        `TS.GET ${key()} LATEST`,
        `TS.INFO ${key()} DEBUG`,
        'TS.MGET LATEST WITHLABELS FILTER k=x n!=a',
        'TS.QUERYINDEX k=x',
      ]),
    () =>
      pick([
        ...['RENAME', 'RENAME', 'TS.DELETERULE'].map((name) => `${name} ${key()} ${key()}`),
        ...[
          `COPY ${key()} ${key()} REPLACE`,
          `MOVE ${key()} ${random.below(2)}`,
          'SWAPDB 0 1',
          `DEL ${key()}`,
        ],
        ...[`PEXPIRE ${key()} 20`, `CONFIG SET ts-compaction-policy ${pick(['twa:7m:0m', ';', ';'])}`],
      ]),
  ];
  return () => {
    const words = pick(makers)().split(' ');
    if (words[0].startsWith('TS.') && random.below(8) === 0)
      words.splice(
        1 + random.below(words.length),
        random.below(3),
        ...(random.below(2) ? [pick(ODD_WORDS)] : []),
      );
    return words;
  };
}

/** The error, if it is one that a user may get. */
function attempt(db, words) {
  try {
    db.call(...words);
    return undefined;
  } catch (error) {
    if (!(error instanceof ReplyError) || /internal/.test(error.message))
      throw new Error(`${words.join(' ')}: ${error}`);
    return error;
  }
}

const PROBE = {
  name: 'probe',
  commands: [
    {
      name: 'index.size',
      arity: 1,
      flags: 'readonly',
      summary: '',
      run: (call) => call.reply.integer(call.use(SeriesIndex).size),
    },
  ],
};

const seeds = (count) => Array.from({ length: count * ROUNDS }, (_, seed) => seed);

test.for(seeds(12))('commands keep the invariants, a follower and a sliced save right, seed %i', (seed) => {
  const random = new Random(seed);
  const next = commandMaker(random);
  const db = start({ extensions: [timeSeries, PROBE] });
  const follower = follow(db, { 'ts-duplicate-policy': 'max' });
  db.clock.freeze(1000);
  db.run('DEBUG SET-ACTIVE-EXPIRE 0');
  const emptyBytes = db.core.context.heap.usedBytes;
  let saving: { chunks: Uint8Array[]; save: SlicedSave; whole: Uint8Array } | undefined;
  for (let i = 0; i < 600; i++) {
    const words = next();
    const before = [db.core.stats.expiredKeys, db.digest()];
    const isRefused = attempt(db, words) !== undefined;
    if (isRefused && db.core.stats.expiredKeys === before[0])
      expect(db.digest(), words.join(' ')).toBe(before[1]);
    if (i % 50 === 0) db.clock.advance(15);
    if (i % 20 === 0) db.core.check();
    if (saving === undefined && i % 100 === 60) {
      const chunks = [];
      const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk), { sliceBytes: 16 });
      saving = { chunks, save, whole: db.snapshot() };
    } else if (saving !== undefined && i % 3 === 0 && saving.save.step(0)) {
      const loaded = (rdb) => start({ rdb }).digest();
      expect(loaded(Buffer.concat(saving.chunks))).toBe(loaded(saving.whole));
      saving = undefined;
    }
  }
  while (saving?.save.step(0) === false);
  // Reading each key lets those expire that are due.
  for (const index of [1, 0]) db.run(`SELECT ${index}; EXISTS a b c d`);
  const digest = db.digest();
  expect(follower.digest()).toBe(digest);
  db.run('reload');
  expect(db.digest()).toBe(digest);
  db.run('FLUSHALL; MEMORY PURGE');
  expect(db.core.context.heap.usedBytes).toBeLessThanOrEqual(emptyBytes);
  expect(db.run('INDEX.SIZE')).toBe(0);
});

test.for(seeds(4))('a damaged payload is refused, or gives a series that works, seed %i', (seed) => {
  const random = new Random(seed);
  const next = commandMaker(random);
  const originals = ['ts:source', 'ts:compressed', 'ts:uncompressed', 'ts:empty'].map(itemsOf);
  const db = start();
  const emptyBytes = db.core.context.heap.usedBytes;
  let taken = 0;
  for (let i = 0; i < 300; i++) {
    const items = structuredClone(originals[random.below(originals.length)]);
    const item = items[random.below(items.length)];
    if (item[0] === 'string') item[1][random.below(Math.min(100, item[1].length))] ^= 1 << random.below(8);
    else if (item[0] === 'double') item[1] = [Number.NaN, -1, Number.POSITIVE_INFINITY, 0.5][random.below(4)];
    else
      item[1] = [
        0,
        1,
        BigInt.asUintN(64, BigInt(item[1]) + BigInt(random.below(17) - 8)),
        2n ** BigInt(random.below(65)) - 1n,
      ][random.below(4)];
    if (attempt(db, ['RESTORE', 'a', 0, payloadOf(items), 'REPLACE']) !== undefined) continue;
    taken++;
    for (let j = 0; j < 5; j++)
      attempt(
        db,
        next().filter((word) => word !== 'EMPTY'),
      );
    db.core.check();
    db.run('reload; FLUSHALL');
  }
  expect(taken).toBeGreaterThan(30);
  expect(taken).toBeLessThan(270);
  db.run('MEMORY PURGE');
  expect(db.core.context.heap.usedBytes).toBeLessThanOrEqual(emptyBytes);
});
