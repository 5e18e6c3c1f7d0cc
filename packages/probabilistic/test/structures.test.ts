import { murmur32, murmur64, Random, roundedLog, Slice } from '@russet/bytes/internals';
import { BloomFilter, CountMinSketch, CuckooFilter, LimitError, TDigest, TopK } from '@russet/probabilistic';
import { describe, expect, test } from 'vitest';
import { ItemHashes } from '../src/bloom/layer';
import { plainHash64 } from './support';

const SEEDS = [1, 2, 3, 4, 5, 6];
const BLOOM_SEED = 0xc6a4a7935bd1e995n;

const bytesFrom = (random, length) => Uint8Array.from({ length }, () => random.below(256));
const range = (length) => Array.from({ length }, (_, i) => i);
/** A few items are most of the stream. */
const skewed = (random) => `item ${Math.floor(1 / (random.fraction() + 0.001) ** 1.3)}`;
const bump = (counts, item, by) => counts.set(item, (counts.get(item) ?? 0) + by);

test("the hashes are Redis's, at every length", () => {
  expect([murmur32(Slice.from('a'), 0) >>> 0, murmur32(Slice.from('a'), 1919) >>> 0]).toEqual([
    0x92685f5e, 0xf23cf517,
  ]);
  expect(plainHash64(Buffer.from('a'), BLOOM_SEED)).toBe(0x4292cee227b9150an);
  const random = new Random(1);
  for (const length of range(40)) {
    const bytes = bytesFrom(random, length);
    const state = Int32Array.of(random.int32(), random.int32());
    const joined = () => (BigInt(state[0] >>> 0) << 32n) | BigInt(state[1] >>> 0);
    const expected = plainHash64(bytes, joined());
    murmur64(new Slice(bytes), state);
    expect(joined()).toBe(expected);
  }
});

describe('a Bloom filter', () => {
  test.for([64, 1152, 2 ** 31 - 64, 2 ** 32 + 64, 2 ** 34 - 64])(
    'probes %i bits as 64-bit integers do',
    (bits) => {
      const random = new Random(bits);
      for (let i = 0; i < 200; i++) {
        const item = bytesFrom(random, random.below(20));
        const a = plainHash64(item, BLOOM_SEED);
        const index = random.below(i % 2 ? 8 : 1100);
        const expected = BigInt.asUintN(64, a + BigInt(index) * plainHash64(item, a)) % BigInt(bits);
        expect(new ItemHashes().of(new Slice(item), true).probe(index, bits)).toBe(Number(expected));
      }
    },
  );

  test.for(SEEDS)('answers as sets of bits do (seed %i)', (seed) => {
    const random = new Random(seed);
    const filter = new BloomFilter({
      capacity: 1 + random.below(30),
      errorRate: 0.2,
      expansion: 1 + (seed % 3),
    });
    const layers = [];
    const isReported = (item) =>
      filter.probes(item).some((bits, i) => bits.every((bit) => layers[i]?.has(bit)));
    let size = 0;
    for (let i = 0; i < 600; i++) {
      const item = `item ${random.below(800)}`;
      const isNew = !isReported(item);
      expect([filter.has(item), filter.add(item), filter.has(item)]).toEqual([!isNew, isNew, true]);
      if (!isNew) continue;
      const probes = filter.probes(item);
      layers[probes.length - 1] = new Set([...(layers[probes.length - 1] ?? []), ...probes.at(-1)]);
      expect(filter.size).toBe(++size);
    }
    expect(filter.capacity).toBeGreaterThanOrEqual(size);
    filter.check();
  });

  test('keeps to its error rate as it grows', () => {
    const filter = new BloomFilter({ capacity: 1000, errorRate: 0.01 });
    for (const i of range(15_000)) filter.add(`in ${i}`);
    const rate = range(20_000).filter((i) => filter.has(`out ${i}`)).length / 20_000;
    expect(rate).toBeGreaterThan(0.005);
    expect(rate).toBeLessThan(0.012);
  });

  test('is sized by the nearest logarithm, where `Math.log` is one unit off', () => {
    expect([0.0015, 0.023, 0.036, 1].map(roundedLog)).toEqual([
      -6.502290170873972, -3.7722610630529876, -3.3242363405260273, 0,
    ]);
  });

  test('stops growing when its error rate can be halved no more', () => {
    const filter = new BloomFilter({ capacity: 1, errorRate: 1e-320, expansion: 1 });
    expect(() => {
      for (const i of range(20)) filter.add(`item ${i}`);
    }).toThrow('too small for another layer');
    expect(filter.has('item 0')).toBe(true);
  });
});

test.for(SEEDS)(
  'a cuckoo filter loses nothing that was added, through growth and compaction (seed %i)',
  (seed) => {
    const random = new Random(seed);
    const filter = new CuckooFilter({
      capacity: 64,
      bucketSize: 1 + (seed % 4),
      expansion: Math.min(1, seed % 3),
    });
    const held = [];
    for (let i = 0; i < 3000; i++) {
      const item = `item ${random.below(400)}`;
      if (random.below(100) < (i % 1000 < 500 ? 75 : 25)) {
        if (filter.add(item)) held.push(item);
        else expect(filter.expansion).toBe(0);
      } else if (held.length > 0)
        expect(filter.delete(held.splice(random.below(held.length), 1)[0])).toBe(true);
      if (i % 97 === 0) filter.compact();
      if (i % 50 !== 0) continue;
      filter.check();
      expect(filter.size).toBe(held.length);
      const isLost = (each) =>
        !filter.has(each) || filter.count(each) < held.filter((other) => other === each).length;
      expect(held.filter(isLost)).toEqual([]);
    }
  },
);

describe('a count-min sketch', () => {
  test.for(SEEDS)('answers as rows of sums do, also when merged (seed %i)', (seed) => {
    const random = new Random(seed);
    const size = { width: 1 + random.below(40), depth: 1 + random.below(5) };
    const [first, second] = [new CountMinSketch(size), new CountMinSketch(size)];
    const cells = new Map();
    let total = 0;
    for (let i = 0; i < 500; i++) {
      const [item, by] = [skewed(random), random.below(1000)];
      (i % 2 ? first : second).add(item, by);
      for (const cell of first.probes(item).entries()) bump(cells, `${cell}`, by * (i % 2 ? 2 : 3));
      total += by * (i % 2 ? 2 : 3);
    }
    expect(first.merge([first, second], [2, 3])).toBe(true);
    for (const item of range(60).map((i) => `item ${i}`))
      expect(first.count(item)).toBe(
        Math.min(...first.probes(item).map((at, row) => cells.get(`${row},${at}`) ?? 0)),
      );
    expect(first.total).toBe(total);
    first.check();
  });

  test('merges exactly with weights beyond a double', () => {
    const sketch = new CountMinSketch({ error: 0.1, probability: 0.1 });
    sketch.add('a', 7);
    expect(sketch.merge([sketch, sketch], [2n ** 60n + 3n, -(2n ** 60n)])).toBe(true);
    expect(sketch.merge([sketch], [2 ** 30])).toBe(false);
    expect([sketch.count('a'), sketch.total]).toEqual([21, 21]);
  });
});

describe('a Top-K list', () => {
  test.for(SEEDS)('finds the most frequent items, and never counts too high (seed %i)', (seed) => {
    const random = new Random(seed);
    const topK = new TopK({ k: 10, width: 40, depth: 4 });
    const counts = new Map();
    const listed = new Set();
    for (let i = 0; i < 5000; i++) {
      const [item, by] = [skewed(random), seed % 2 ? 1 : 1 + random.below(5)];
      bump(counts, item, by);
      const expelled = topK.add(item, by);
      if (expelled !== undefined) expect(listed.delete(expelled)).toBe(true);
      if (topK.has(item)) listed.add(item);
    }
    const list = topK.list().map(({ item }) => item);
    const truth = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
    expect(new Set(list)).toEqual(listed);
    expect(list).toEqual(expect.arrayContaining(truth.slice(0, 6)));
    expect(truth.filter((item) => topK.count(item) > counts.get(item))).toEqual([]);
    topK.check();
  });

  test.for([1, 40])('wears a count down with the chance decay^count, in increments of %i', (increment) => {
    // The attempts that it takes to bring a count of 5 to 0.
    const expected = range(5).reduce((sum, i) => sum + 2 ** (i + 1), 0);
    const topK = new TopK({ k: 1, width: 1, depth: 1, decay: 0.5 });
    let attempts = 0;
    for (let round = 0; round < 2000; round++) {
      topK.buckets.setUint32(0, 0);
      topK.buckets.setUint32(4, 5);
      for (; topK.count('new') === 0; attempts += increment) topK.add('new', increment);
      attempts -= topK.count('new') - 1;
    }
    expect(attempts / 2000 / expected).toBeCloseTo(1, 1);
  });
});

describe('a t-digest', () => {
  const STREAMS = {
    even: (random) => random.fraction(),
    'long-tailed': (random) => 1 / (random.fraction() + 1e-9),
    rising: (_, i) => i,
    'near the largest double': (random) => (2 * random.fraction() - 1) * Number.MAX_VALUE,
  };

  test.for(Object.keys(STREAMS))('is close to a sorted list of %s values, also when merged', (name) => {
    const random = new Random(1);
    const values = range(20_000).map((i) => STREAMS[name](random, i));
    const [digest, other] = [new TDigest(), new TDigest({ compression: 200 })];
    for (const [i, value] of values.entries()) (i % 3 ? digest : other).add(value);
    digest.merge(other);
    digest.check();
    values.sort((a, b) => a - b);
    expect([digest.size, digest.min, digest.max]).toEqual([20_000, values[0], values.at(-1)]);
    for (const fraction of [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999]) {
      const tolerance = 0.15 * Math.min(fraction, 1 - fraction);
      const estimate = digest.quantile(fraction);
      expect(Math.abs(values.findIndex((value) => value >= estimate) / 20_000 - fraction)).toBeLessThan(
        tolerance,
      );
      expect(Math.abs(digest.cdf(values[fraction * 20_000]) - fraction)).toBeLessThan(tolerance);
    }
    expect(digest.trimmedMean(0.6, 0.8)).toBeGreaterThan(values[12_000]);
    expect(digest.trimmedMean(0.6, 0.8)).toBeLessThan(values[16_000]);
  });

  test('sorts a long list of few different values', () => {
    const digest = new TDigest({ compression: 50_000 });
    for (let i = 0; i < 60_000; i++) digest.add((i * 7) % 3);
    expect([0.1, 0.5, 0.9].map((fraction) => digest.quantile(fraction))).toEqual([0, 1, 2]);
    digest.check();
  });

  test('has no estimates while empty, and exact ones of a lone value', () => {
    const digest = new TDigest();
    const estimates = () => [
      digest.quantile(0.5),
      digest.trimmedMean(0, 1),
      ...[1, 2, 3].map((v) => digest.cdf(v)),
    ];
    expect(estimates()).toEqual(Array(5).fill(Number.NaN));
    digest.add(2);
    expect(estimates()).toEqual([2, 2, 0, 0.5, 1]);
  });
});

test.for([
  [() => new BloomFilter({ capacity: 1.5 }), 'capacity must be a whole number from 1 to 1073741824, not 1.5'],
  [() => new BloomFilter({ errorRate: 1 }), 'errorRate must be between 0 and 1'],
  [() => new BloomFilter({ capacity: 2 ** 30, errorRate: 1e-9 }), 'smaller than 2 GB'],
  [() => new CuckooFilter({ capacity: 4, bucketSize: 4 }), 'capacity must be a whole number from 8'],
  [() => new CountMinSketch({ width: 2 ** 28, depth: 2 }), 'smaller than 2 GB'],
  [() => new CountMinSketch({ width: 2, depth: 2 }).add('a', -1), 'increment must be'],
  [() => new TopK({ k: 0 }), 'k must be'],
  [() => new TopK({ k: 1, decay: 0 }), 'decay must be'],
  [() => new TDigest({ compression: Number.NaN }), 'compression must be'],
])('bad options are refused: %#', ([make, message]) => {
  expect(make).toThrow(LimitError);
  expect(make).toThrow(message);
});
