import { expect, test } from 'vitest';
import { CorruptDataError, HyperLogLog, Slice, xxh3 } from '../src';
import { observe } from '../src/hyperloglog/hash';
import { sparseRaise } from '../src/hyperloglog/sparse';
import {
  HllRegisters,
  hllInit,
  hllMergeInto,
  hllStoreUnion,
  Random,
  Sds,
  wordAddressable,
} from '../src/internals';

function sketchOf(from, to, sparseMaxBytes?) {
  const sketch = new HyperLogLog(sparseMaxBytes);
  for (let i = from; i < to; i++) sketch.add(`element:${i}`);
  return sketch;
}

const runsOf = (sketch) => Buffer.from(sketch.toBytes().subarray(16)).toString('hex');

test('splits the empty run around a new register', () => {
  const sketch = new HyperLogLog();
  expect([runsOf(sketch), sketch.count()]).toEqual(['7fff', 0]);
  expect([sketch.add('a'), sketch.add('a')]).toEqual([true, false]);
  expect(runsOf(sketch)).toBe('71a6844e57');
  expect(sketch.describe()).toEqual({
    encoding: 'sparse',
    size: 21,
    cachedCount: null,
    estimate: 1,
    histogram: [16383, 0, 1],
    runs: [
      { offset: 16, size: 2, length: 12711, value: 0 },
      { offset: 18, size: 1, length: 1, value: 2 },
      { offset: 19, size: 2, length: 3672, value: 0 },
    ],
  });
});

// Redis 8.8's PFCOUNT, PFDEBUG ENCODING and DIGEST after the same additions.
test.each([
  [1, 1, 'sparse', 0xecefa55dda569586n],
  [10, 10, 'sparse', 0x5dc304cc0dfeb803n],
  [1000, 997, 'sparse', 0x3b7aadd7e32d3851n],
  [2000, 2004, 'dense', 0xcc54e7caa7d2266fn],
  [50000, 49716, 'dense', 0xa2f8dc45490753f1n],
])('holds the same bytes as Redis after %i elements', (elements, count, encoding, digest) => {
  const sketch = sketchOf(0, elements);
  expect([sketch.count(), sketch.describe().encoding]).toEqual([count, encoding]);
  expect(xxh3(new Slice(sketch.toBytes()))).toBe(digest);
  sketch.check();
});

test('has the same registers sparse as dense', () => {
  const sparse = sketchOf(0, 6000, Infinity).describe();
  const dense = sketchOf(0, 6000, 0).describe();
  expect([sparse.encoding, dense.encoding]).toEqual(['sparse', 'dense']);
  expect(sparse.histogram).toEqual(dense.histogram);
});

test.each([
  [100, 200, 'sparse'],
  [1500, 3000, 'dense'],
  [50, 9000, 'dense'],
])('merges 0..%i with the rest up to %i', (middle, end, encoding) => {
  const union = sketchOf(0, middle).merge(sketchOf(middle - 20, end));
  union.check();
  expect(union.describe()).toMatchObject({ encoding, histogram: sketchOf(0, end).describe().histogram });
});

test('reads its own bytes, and refuses damaged ones', () => {
  const bytes = sketchOf(0, 30).toBytes();
  expect(HyperLogLog.fromBytes(bytes).count()).toBe(30);
  const damaged = [
    bytes.subarray(0, 10),
    bytes.subarray(0, 40),
    [...bytes, 0x80],
    bytes.with(0, 0),
    bytes.with(4, 0),
  ];
  for (const each of damaged)
    expect(() => HyperLogLog.fromBytes(Uint8Array.from(each))).toThrow(CorruptDataError);
});

test('storing a union gives the runs that raising each register alone does', () => {
  const random = new Random(1);
  for (let round = 0; round < 100; round++) {
    // Crowded, so that runs join and split.
    const first = round % 2 ? 0 : 16_384 - 120;
    const draw = () => [first + random.below(120), 1 + random.below(2)] as const;
    const sketch = new Sds();
    hllInit(sketch);
    for (let i = random.below(200); i > 0; i--) sparseRaise(sketch, ...draw(), Infinity);
    const registers = new HllRegisters();
    hllMergeInto(sketch, registers);
    for (let i = random.below(200); i > 0; i--) registers.raise(...draw());
    const expected = new Sds(sketch.view());
    for (let i = first; i < first + 120; i++) sparseRaise(expected, i, registers.get(i), Infinity);
    hllStoreUnion(sketch, registers, false, Infinity);
    expect(sketch.view()).toEqual(expected.view());
  }
});

test('an element hashes alike in any kind of array', () => {
  const random = new Random(2);
  const words = wordAddressable(48);
  for (let length = 0; length <= 40; length++) {
    words.set(words.map(() => random.int32()));
    expect(observe(new Slice(words, 3, 3 + length))).toBe(observe(new Slice(words.slice(3, 3 + length))));
  }
});
