import { crc64, Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { attempt, digestOf, fixture, follow, start } from './support';

/** For a longer run, set FUZZ_ROUNDS. */
const SEEDS = Array.from({ length: Number(process.env.FUZZ_ROUNDS ?? 6) }, (_, i) => i + 1);

/** A lower-case letter stands for a key of that family, `i` an item, `n` a small number, `f` a fraction, `x` any value. */
const CALLS = `
  BF.RESERVE b f n | BF.RESERVE b f n EXPANSION n | BF.RESERVE b f n NONSCALING | BF.ADD b i | BF.MADD b i i i i i
  BF.INSERT b CAPACITY n ERROR f ITEMS i i | BF.INSERT b NONSCALING ITEMS i i i | BF.INSERT b NOCREATE ITEMS i
  BF.EXISTS b i | BF.MEXISTS b i i | BF.CARD b | BF.INFO b | BF.INFO b SIZE | BF.DEBUG b | BF.SCANDUMP b n | BF.LOADCHUNK b n i
  CF.RESERVE c n | CF.RESERVE c n BUCKETSIZE 1 EXPANSION 2 MAXITERATIONS n | CF.ADD c i | CF.ADDNX c i | CF.DEL c i | CF.DEL c i
  CF.INSERT c CAPACITY n ITEMS i i i i | CF.INSERTNX c ITEMS i i i | CF.EXISTS c i | CF.MEXISTS c i i | CF.COUNT c i
  CF.COMPACT c | CF.INFO c | CF.DEBUG c | CF.SCANDUMP c n | CF.LOADCHUNK c n i
  CMS.INITBYDIM s 7 2 | CMS.INITBYPROB s f f | CMS.INCRBY s i n i n | CMS.QUERY s i i | CMS.INFO s
  CMS.MERGE s 2 s s | CMS.MERGE s 2 s s WEIGHTS n -1
  TOPK.RESERVE t n | TOPK.RESERVE t 3 4 2 f | TOPK.ADD t i i i i | TOPK.INCRBY t i n i n | TOPK.QUERY t i | TOPK.COUNT t i
  TOPK.LIST t WITHCOUNT | TOPK.INFO t
  TDIGEST.CREATE d COMPRESSION n | TDIGEST.ADD d x | TDIGEST.ADD d x x x x x x x x | TDIGEST.ADD d n n n n n n | TDIGEST.RESET d
  TDIGEST.MERGE d 2 d d | TDIGEST.MERGE d 1 d COMPRESSION n OVERRIDE | TDIGEST.MIN d | TDIGEST.MAX d | TDIGEST.INFO d
  TDIGEST.QUANTILE d f f | TDIGEST.CDF d x | TDIGEST.RANK d x | TDIGEST.REVRANK d x | TDIGEST.BYRANK d n | TDIGEST.BYREVRANK d n
  TDIGEST.TRIMMED_MEAN d 0 f`
  .trim()
  .split(/\s*[|\n]\s*/)
  .map((call) => call.split(' '));

const ODD_WORDS = [
  ...[
    '',
    'x',
    '\0',
    '0',
    '-1',
    '1.5',
    '1e308',
    '-1e308',
    '5e-324',
    'nan',
    'inf',
    '4294967295',
    '9223372036854775807',
  ],
  ...['ITEMS', 'WEIGHTS', 'EXPANSION', 'NONSCALING', 'COMPRESSION', 'b0', 'c0', 's0', 't0', 'd0'],
];

const OTHER_SETTINGS = {
  'bf-error-rate': 0.2,
  'bf-initial-size': 3,
  'bf-expansion-factor': 0,
  'cf-bucket-size': 100,
  'cf-initial-size': 200,
  'cf-max-iterations': 1,
  'cf-expansion-factor': 4,
  'cf-max-expansions': 1,
};

const pick = (random, list) => list[random.below(list.length)];

function callFrom(random) {
  const fill = {
    i: () => `item ${random.below(60)}`,
    n: () => random.below(24),
    f: () => random.below(100) / 100,
    x: () => (random.fraction() - 0.5) * 10 ** random.below(random.below(20) ? 3 : 309),
  };
  const call = pick(random, CALLS).map(
    (word) => fill[word]?.() ?? (/^[a-z]$/.test(word) ? word + random.below(3) : word),
  );
  if (random.below(5) === 0) {
    const inserted = random.below(3) ? [pick(random, ODD_WORDS)] : [];
    call.splice(1 + random.below(call.length), random.below(2), ...inserted);
  }
  return call;
}

function expectNothingLeft(db, usedBytes) {
  db.core.check();
  db.call('FLUSHALL');
  db.call('MEMORY', 'PURGE');
  expect(db.core.context.heap.usedBytes).toBe(usedBytes);
}

test.for(SEEDS)('random calls leave the same data on replicas with other settings (seed %i)', (seed) => {
  const random = new Random(seed);
  const db = start({ config: { 'bf-initial-size': 5, 'cf-initial-size': 8, 'cf-max-expansions': 6 } });
  const { usedBytes } = db.core.context.heap;
  const replicas = [follow(db, OTHER_SETTINGS)];
  const succeeded = new Set();
  for (let i = 0; i < 3000; i++) {
    const call = callFrom(random);
    if (!(attempt(db, ...call) instanceof Error)) succeeded.add(call[0]);
    // A replica has readers of its own.
    attempt(pick(random, replicas), 'TDIGEST.CDF', `d${random.below(3)}`, 1);
    if (i % 40 === 0) db.call('DEL', pick(random, [...'bcstd']) + random.below(3));
    if (i % 100 === 0) db.core.check();
    if (i % 300 === 0) db.call('MEMORY', 'PURGE');
    if (i % 1000 === 500) replicas.push(follow(db, OTHER_SETTINGS));
  }
  expect(succeeded.size).toBeGreaterThan(48);
  for (const replica of replicas) expect(digestOf(replica)).toBe(digestOf(db));
  expect(digestOf(start({ rdb: db.snapshot() }))).toBe(digestOf(db));
  expectNothingLeft(db, usedBytes);
});

function mangled(random, bytes, from, to) {
  const copy = Buffer.from(bytes);
  for (let left = 1 + random.below(2); left > 0; left--) {
    const span = random.below(2) ? to - from : Math.min(to - from, 64);
    copy[from + random.below(span)] = pick(random, [0, 1, 2, 0x7f, 0x80, 0xff, random.below(256)]);
  }
  return copy;
}

test.for(SEEDS)('mangled payloads and headers are refused, or make values that work (seed %i)', (seed) => {
  const random = new Random(seed);
  const source = start({
    rdb: fixture('redis-8.8.rdb'),
    config: { rdbcompression: seed % 2 ? 'no' : 'yes' },
  });
  const db = start({ config: { maxmemory: '4mb' } });
  const { usedBytes } = db.core.context.heap;
  const letters = { bloom: 'b', cuckoo: 'c', cms: 's', topk: 't', tdigest: 'd' };
  const names = source.call('KEYS', '*').sort();
  const outcomes = { taken: 0, refused: 0 };
  for (let i = 0; i < 400; i++) {
    const name = pick(random, names);
    const key = `${letters[name.split(':')[0]]}0`;
    const family = { b0: 'BF', c0: 'CF' }[key];
    const header = family && i % 2 ? source.callBytes(`${family}.SCANDUMP`, name, 0)[1] : null;
    if (header) attempt(db, `${family}.LOADCHUNK`, key, 1, mangled(random, header, 0, header.length));
    else {
      const dump = source.callBytes('DUMP', name);
      const payload = mangled(random, dump, 10, dump.length - 10);
      payload.writeBigUInt64LE(crc64(payload.subarray(0, -8)), payload.length - 8);
      attempt(db, 'RESTORE', key, 0, payload);
    }
    const isTaken = db.call('EXISTS', key) === 1;
    outcomes[isTaken ? 'taken' : 'refused']++;
    for (let calls = isTaken ? 8 : 0; calls > 0; ) {
      const call = callFrom(random);
      if (call[1] !== key) continue;
      attempt(db, ...call);
      calls--;
    }
    db.core.check();
    const saved = db.callBytes('DUMP', key);
    db.call('FLUSHALL');
    if (saved !== null) expect(db.call('RESTORE', 'again', 0, saved)).toBe('OK');
  }
  expect(Math.min(outcomes.taken, outcomes.refused)).toBeGreaterThan(50);
  expectNothingLeft(db, usedBytes);
});
