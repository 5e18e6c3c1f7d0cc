import { Random } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import { ArrayImage, Context, Instant, MAX_ARRAY_INDEX, SparseArray } from '../src/internals';

const text = (bytes) => bytes && Buffer.from(bytes).toString();
const listed = (entries) => [...entries].map(([index, value]) => [BigInt(index), text(value)]);
const ascending = (model) => [...model].sort(([a], [b]) => (a < b ? -1 : 1));

const CENTRES = [0n, 0n, 0n, 700n, 2n ** 19n - 20n, 2n ** 32n - 20n, 2n ** 53n - 20n, MAX_ARRAY_INDEX - 340n];
const VALUES = [
  '',
  'a',
  '1234567',
  '12345678',
  '-1.25/09876543',
  '123456789012345',
  'eight ch',
  'x'.repeat(300),
];

/** Makes one random change to an array and to a map of its elements. */
function change(random, array, model) {
  const index = () =>
    CENTRES[random.below(CENTRES.length)] + BigInt(random.below(random.below(2) ? 40 : 300));
  const from = index();
  const kind = random.below(20);
  if (kind < 12) {
    const values = Array.from(
      { length: 1 + random.below(kind < 3 ? 30 : 2) },
      () => VALUES[random.below(VALUES.length)],
    );
    const { size } = model;
    for (const [i, value] of values.entries()) model.set(from + BigInt(i), value);
    expect(array.set(from, ...values)).toBe(model.size - size);
  } else {
    const to = kind < 16 ? from : kind < 19 ? from + BigInt(random.below(40)) : index();
    const doomed = [...model.keys()].filter((at) => (at >= from && at <= to) || (at >= to && at <= from));
    for (const at of doomed) model.delete(at);
    expect(array.delete(from, to)).toBe(doomed.length);
  }
  return [index(), index()];
}

describe.for([
  {},
  { arraySliceSize: 256, arraySparseKmax: 0 },
  { arraySliceSize: 256, arraySparseKmax: 3, arraySparseKmin: 2 },
])('with %o', (limits) => {
  test('it behaves like a map, and gives back all its memory', () => {
    const random = new Random(1);
    const context = new Context(limits);
    let array = new SparseArray(context);
    const model = new Map();
    for (let step = 0; step < 1200; step++) {
      const [from, to] = change(random, array, model);
      expect(text(array.get(from))).toBe(model.get(from));
      if (step % 10 > 0) continue;
      const all = ascending(model);
      const within = all.filter(([at]) => (at >= from && at <= to) || (at >= to && at <= from));
      expect(listed(array.entries(from, to))).toEqual(to < from ? within.reverse() : within);
      expect([array.size, BigInt(array.length)]).toEqual([model.size, (all.at(-1)?.[0] ?? -1n) + 1n]);
      if (step % 100 === 0) {
        const original = array;
        array = original.clone();
        expect(array.describe(0, Infinity)).toEqual(original.describe(0, Infinity));
        while (!original.release(5));
        context.heap.drainSparsePages();
        while (!array.compact(20));
      }
      array.check();
      expect(array.memoryUsage()).toBe(context.heap.usedBytes);
    }
    expect(listed(array)).toEqual(ascending(model));
    while (!array.release(5));
    expect(context.heap.usedBytes).toBe(0);
  });

  test('an image gives the elements as they were', () => {
    const random = new Random(2);
    const context = new Context(limits);
    const array = new SparseArray(context);
    const model = new Map();
    for (let round = 0; round < 15; round++) {
      for (let step = 0; step < 40; step++) change(random, array, model);
      const expected = ascending(model);
      const instant = new Instant(context);
      const image = new ArrayImage(array, instant);
      const seen = [];
      const visit = (index, value) => seen.push([BigInt(index), String(value)]);
      while (image.read(visit, () => random.below(4) === 0)) change(random, array, model);
      instant.end();
      expect([image.size, seen]).toEqual([expected.length, expected]);
    }
  });
});

test('a ring keeps its latest elements when its size changes', () => {
  const ring = new SparseArray();
  expect(ring.ring(3, 'a', 'b', 'c', 'd')).toBe(0);
  expect(ring.ring(5, 'e')).toBe(3);
  expect(listed(ring).map(([, value]) => value)).toEqual(['b', 'c', 'd', 'e']);
  expect(ring.ring(2, 'f')).toBe(0);
  expect(listed(ring).map(([, value]) => value)).toEqual(['f', 'e']);
  expect(ring.insert('g', 'h')).toBe(2);
  ring.check();
});

test('it may change during a walk', () => {
  const array = new SparseArray();
  array.set(0, ...'abcdefghijklmnop');
  const seen = [];
  for (const [index, value] of array) {
    seen.push(text(value));
    array.delete(index, Number(index) + 1);
  }
  expect([seen.join(''), array.size]).toEqual(['acegikmo', 0]);
});

test('a wrong argument changes nothing', () => {
  const array = new SparseArray();
  for (const index of [-1, 1.5, Number.NaN, 2 ** 53, '1', MAX_ARRAY_INDEX + 1n])
    expect(() => array.set(index, 'a')).toThrow(RangeError);
  expect(() => array.set(MAX_ARRAY_INDEX, 'a', 'b')).toThrow('past the highest index');
  expect(() => array.set(0, 'a', 5)).toThrow(TypeError);
  expect(() => array.ring(0, 'a')).toThrow(RangeError);
  expect(() => array.ring(Infinity, 'a')).toThrow(RangeError);
  expect(() => new SparseArray({ arraySliceSize: 1000 })).toThrow('power of two');
  expect(array.size).toBe(0);
});
