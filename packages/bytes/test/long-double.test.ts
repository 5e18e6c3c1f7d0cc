import { expect, test } from 'vitest';
import { addLongDoubles, formatLongDouble, parseLongDouble, Slice } from '../src';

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
