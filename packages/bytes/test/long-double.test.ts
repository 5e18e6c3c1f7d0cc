import { expect, test } from 'vitest';
import {
  addLongDoubles,
  FloatIncrement,
  formatLongDouble,
  parseLongDouble,
  Random,
  Slice,
} from '../src/internals';

const parse = (text) => parseLongDouble(Slice.from(text));

// The sums are Redis 8.8's replies to INCRBYFLOAT on x86-64.
test.each([
  ['0.1', '0.2', '0.3'],
  ['10.5', '0.1', '10.6'],
  ['5.0e3', '2.0e2', '5200'],
  ['1e30', '0.1', '1000000000000000000024696061952'],
  ['-1e-18', '0', '0'],
  ['0x1.8p1', '.5', '3.5'],
  ['1.', '+2', '3'],
  ['18446744073709551616', '1', '18446744073709551616'],
  ['18446744073709551618', '1', '18446744073709551620'],
  ['1e-4950', '1', '1'],
  ['123456.789', '-0.001', '123456.78800000000000381'],
  ['0.000003814697265625', '0', '0.00000381469726562'],
  ['1', '-1', '0'],
  ['0e999999999', '-3.25', '-3.25'],
])('%s + %s is %s', (a, b, sum) => {
  expect(formatLongDouble(addLongDoubles(parse(a), parse(b)))).toBe(sum);
  expect(String(new FloatIncrement().add(Slice.from(a), Slice.from(b)))).toBe(sum);
});

test.each(['', ' 1', '1 ', '.', '1e', '0x', 'nan', '1\0', '1e4933', '1e-4952', '1e999999999'])(
  'refuses "%s"',
  (text) => {
    expect(parse(text)).toBeUndefined();
  },
);

test('refuses text of 5120 bytes', () => {
  expect(parse('0'.repeat(5119))).toBeDefined();
  expect(parse('0'.repeat(5120))).toBeUndefined();
});

test.each([
  ['inf', '1'],
  ['-Infinity', 'INF'],
  ['1e4932', '1e4932'],
])('%s + %s has no finite sum', (a, b) => {
  expect(addLongDoubles(parse(a), parse(b))).toBeUndefined();
});

test('increments without BigInt give the sums that those with it give', () => {
  const random = new Random(3);
  const digits = (most) => Array.from({ length: random.below(most + 1) }, () => random.below(10)).join('');
  const sizes = [
    () => `${random.below(100_000) / 1000}`,
    () => `${digits(15)}.${digits(17)}1`,
    () => `${digits(6)}1e${random.below(30) - 22}`,
    () => (random.below(64) * 2 ** (random.below(60) - 24)).toFixed(17),
    // Just beside a power of two, where the unit in the last place changes.
    () => `${2 ** random.below(40) - 1}.${'9'.repeat(random.below(18))}${digits(3)}`,
    () => `${2 ** random.below(40)}.${'0'.repeat(random.below(18))}${digits(3)}`,
  ];
  const draw = () => ['', '-'][random.below(2)] + sizes[random.below(sizes.length)]();
  const nearlyOpposite = (text) => `-${text}`.replace(/--|e.*/g, '').slice(0, 3 + random.below(30));
  const adder = new FloatIncrement();
  const wrong = [];
  for (let i = 0, old = '0'; i < 30_000; i++) {
    const amount = random.below(20) === 0 ? nearlyOpposite(old) : draw();
    const sum = formatLongDouble(addLongDoubles(parse(old), parse(amount)));
    if (String(adder.add(Slice.from(old), Slice.from(amount))) !== sum) wrong.push([old, amount]);
    old = random.below(3) === 0 ? draw() : sum;
  }
  expect(wrong).toEqual([]);
});
