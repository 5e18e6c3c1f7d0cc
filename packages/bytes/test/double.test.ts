import { describe, expect, test } from 'vitest';
import { DecimalDigits } from '../src/float/grisu';
import { findOrdinaryDigits } from '../src/float/ordinary-digits';
import {
  formatDouble,
  formatGeneral,
  parseDouble,
  parseDoubleLoosely,
  Random,
  Slice,
  writeSeventeenDigits,
} from '../src/internals';

describe('formatDouble', () => {
  test.each([
    [0, '0'],
    [-0, '-0'],
    [Infinity, 'inf'],
    [-Infinity, '-inf'],
    [NaN, 'nan'],
    [-1.5, '-1.5'],
    [0.1 + 0.2, '0.30000000000000004'],
    [0.000001, '0.000001'],
    [0.0000015, '1.5e-6'],
    [12345.678901234567, '1.2345678901234567e+4'],
    [1e17, '100000000000000000'],
    [2 ** 62, '4611686018427387904'],
    [2 ** 62 + 1024, '4611686018427389000'],
    [5e18, '5e+18'],
    [1.2345678901234569e23, '123456789012345690000000'],
    [Number.MAX_VALUE, '1.7976931348623157e+308'],
    [Number.MIN_VALUE, '5e-324'],
    [1e-310, '1e-310'],
    // Grisu2 misses the shortest digits here, and so does Redis.
    [-0.3715000205, '-0.37150002050000003'],
  ])('%d is %s', (value, text) => expect(formatDouble(value)).toBe(text));

  test('any double reads back as itself', () => {
    const random = new Random(1);
    const words = Int32Array.from({ length: 40_000 }, () => random.int32());
    const values = Array.from(new Float64Array(words.buffer)).filter((value) => !Number.isNaN(value));
    for (let power = -1074; power < 1024; power++) values.push(2 ** power, random.below(1e9) / 1000);
    expect(values.filter((value) => parseDouble(Slice.from(formatDouble(value))) !== value)).toEqual([]);
  });
});

test.each([
  ['12', 12, 12],
  ['+1.', 1, 1],
  ['-.5', -0.5, -0.5],
  ['-0', -0, -0],
  ['0e999', 0, 0],
  ['1E3', 1000, 1000],
  ['9007199254740993', 2 ** 53, 2 ** 53],
  ['-INFINITY', -Infinity, -Infinity],
  ['+inf', Infinity, Infinity],
  ['0x1.8p1', 3, 3],
  ['0x0.0p5', 0, 0],
  ['0x1.8p-1075', 5e-324, 5e-324],
  ['0x1.00000000000008000000001', 1 + 2 ** -52, 1 + 2 ** -52],
  ['0x1p-1075', undefined, 0],
  ['0x1p99999999999', undefined, Infinity],
  ['1e400', undefined, Infinity],
  ['1e-400', undefined, 0],
  ['', undefined, 0],
  [' 1', undefined, 1],
  ['1\0x', undefined, 1],
  ...['1 ', ' ', '.', '-', '1e', '1..', '+-1', 'nan', 'infi', '0x', '0b1', '1_0'].map((text) => [text]),
] as [string, number?, number?][])('reading %j', (text, strict = undefined, loose = undefined) => {
  expect(parseDouble(Slice.from(text))).toBe(strict);
  expect(parseDoubleLoosely(Slice.from(text))).toBe(loose);
});

test.each([
  [6.91, 17, '6.9100000000000001'],
  [1e16, 17, '10000000000000000'],
  [1e17, 17, '1e+17'],
  [0.0001, 17, '0.0001'],
  [-1e-5, 17, '-1.0000000000000001e-05'],
  [2 ** -25, 17, '2.9802322387695312e-08'],
  [2.5, 1, '2'],
  [0.375, 2, '0.38'],
  [99.96, 3, '100'],
  [-Infinity, 14, '-inf'],
])('%d to %d significant digits is %s', (value, precision, text) => {
  expect(formatGeneral(value, precision)).toBe(text);
});

test('long decimals, and those halfway between two doubles, round as JavaScript rounds them', () => {
  const random = new Random(2);
  const digits = (count: number) => Array.from({ length: count }, () => random.below(10)).join('');
  const texts = Array.from({ length: 10_000 }, () => [
    `${digits(random.below(12))}.${digits(1 + random.below(18))}e${random.below(50) - 20}`,
    `${2 ** 52 + random.below(1e9)}.5${['', '00000001'][random.below(2)]}`,
    `${2 ** 51 + random.below(1e9)}.${['25', '75', '749999999'][random.below(3)]}`,
  ]).flat();
  expect(texts.filter((text) => parseDouble(Slice.from(text)) !== Number(text))).toEqual([]);
});

test("the short way to a double's digits gives Grisu2's, and seldom gives up", () => {
  const random = new Random(3);
  const values = Array.from({ length: 20_000 }, () => [
    (1 + random.fraction() + random.fraction() * 2 ** -30) * 2 ** (random.below(70) - 19),
    (1 + random.below(1e9)) / 10 ** random.below(12),
    random.below(1e6) / 10 + random.below(1000) / 10 + 0.1,
    [2, 10][random.below(2)] ** (random.below(20) - 5) * (1 + (random.below(7) - 3) * 2 ** -53),
  ]).flat();
  const [quick, exact] = [new DecimalDigits(), new DecimalDigits()];
  const spelled = ({ digits, count, power }) => `${digits.subarray(0, count)} ${power}`;
  const found = values.filter((value) => findOrdinaryDigits(value, quick));
  const wrong = found.filter((value) => {
    findOrdinaryDigits(value, quick);
    exact.convert(value);
    return spelled(quick) !== spelled(exact);
  });
  expect(wrong).toEqual([]);
  expect(found.length / values.length).toBeGreaterThan(0.95);
});

test('writeSeventeenDigits agrees with formatGeneral', () => {
  const random = new Random(4);
  const values = Array.from({ length: 5000 }, () => [
    (random.fraction() - 0.5 + random.fraction() * 2 ** -30) * 2 ** (random.below(90) - 25),
    random.below(1e6) / 10 ** random.below(12),
    random.below(1e9) / 2 ** random.below(40),
    10 ** (random.below(24) - 6) * (1 + (random.below(7) - 3) * 2 ** -53),
  ]).flat();
  const text = new Slice(new Uint8Array(32));
  const written = (value) => text.point(text.bytes, 0, writeSeventeenDigits(text.bytes, 0, value)).latin1();
  expect(
    [0, -0, -Infinity, ...values].filter((value) => written(value) !== formatGeneral(value, 17)),
  ).toEqual([]);
});
