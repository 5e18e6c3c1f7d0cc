import { expect, test } from 'vitest';
import { Intset, Random } from '../src/internals';

const hex = (intset) => Buffer.from(intset.toBytes()).toString('hex');

test('widens for a value that does not fit, and never narrows', () => {
  const intset = new Intset([2, -1]);
  expect(hex(intset)).toBe('0200000002000000ffff0200');
  intset.add(32768);
  expect(hex(intset)).toBe('0400000003000000ffffffff0200000000800000');
  intset.add(-(2n ** 63n));
  intset.delete(-(2n ** 63n));
  expect(intset.describe()).toEqual({ size: 32, width: 8, count: 3, values: ['-1', '2', '32768'] });
});

test('behaves like a sorted Set', () => {
  const random = new Random(2);
  for (let round = 0; round < 40; round++) {
    const intset = new Intset();
    const model = new Set<bigint>();
    for (let step = 0; step < 100; step++) {
      const bits = [3n, 15n, 31n, 53n, 62n][random.below(1 + step / 25)];
      const value = (random.below(2) ? 1n : -1n) * (1n << bits) + BigInt(random.below(5) - 2);
      expect(intset.has(value)).toBe(model.has(value));
      if (random.below(3) === 0) expect(intset.delete(value)).toBe(model.delete(value));
      else expect(intset.add(value)).toBe(model.size < model.add(value).size);
      intset.check();
    }
    expect(Array.from(Intset.fromBytes(intset.toBytes()), BigInt)).toEqual(
      [...model].sort((a, b) => Number(a - b)),
    );
  }
});

test.each([
  ['03000000010000000100', 'unknown width'],
  ['02000000', 'another size'],
  ['02000000ffffffff0100', 'another size'],
  ['020000000200000001000100', 'do not ascend'],
])('refuses the bytes %s', (bytes, message) => {
  expect(() => Intset.fromBytes(Buffer.from(bytes, 'hex'))).toThrow(message);
});

test.each([1.5, 2n ** 63n])('refuses the value %s', (value) => {
  expect(() => new Intset([value])).toThrow(RangeError);
});
