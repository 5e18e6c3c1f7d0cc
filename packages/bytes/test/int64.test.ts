import { expect, test } from 'vitest';
import {
  addInt64,
  decimalLength,
  INT64_MAX,
  INT64_MIN,
  narrow,
  parseInt64,
  Slice,
  writeDecimal,
} from '../src/internals';

const POWERS = [...Array.from({ length: 19 }, (_, i) => 10n ** BigInt(i)), 2n ** 31n, 2n ** 32n, 2n ** 53n];
const EDGES = [
  INT64_MIN,
  INT64_MAX,
  ...POWERS.flatMap((power) => [power - 1n, power, power + 1n, -power, 1n - power]),
];

test('reads and writes every edge exactly', () => {
  const target = new Uint8Array(24);
  for (const exact of EDGES) {
    const text = String(exact);
    const value = parseInt64(Slice.from(text));
    expect(value).toBe(Number.isSafeInteger(Number(exact)) ? Number(exact) : exact);
    expect(new Slice(target, 2, writeDecimal(target, 2, value)).latin1()).toBe(text);
    expect(decimalLength(value)).toBe(text.length);
  }
});

test.each([
  '',
  '-',
  '-0',
  '00',
  '01',
  '+1',
  ' 1',
  '1 ',
  '1.0',
  '1e3',
  '9223372036854775808',
  '-9223372036854775809',
])('refuses "%s"', (text) => {
  expect(parseInt64(Slice.from(text))).toBeUndefined();
});

test('adds exactly, or reports overflow', () => {
  for (const a of EDGES) {
    for (const b of [INT64_MIN, -2n, 1n, 2n ** 53n - 1n, INT64_MAX]) {
      const fits = BigInt.asIntN(64, a + b) === a + b;
      expect(addInt64(narrow(a), narrow(b))).toBe(fits ? narrow(a + b) : undefined);
    }
  }
});

test('writes the integers just below each of the highest billions', () => {
  const text = new Slice(new Uint8Array(20));
  for (let billions = 9_007_199; billions > 9_000_000; billions--) {
    text.end = writeDecimal(text.bytes, 0, billions * 1e9 - 1);
    if (text.latin1() !== String(billions * 1e9 - 1)) expect.fail(text.latin1());
  }
});
