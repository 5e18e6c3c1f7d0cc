import type { Slice } from './slice';

/** An exact integer: a number while it is safe, a bigint only beyond that. Compare two with `<` or `===`. */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);

/** The longest decimal text of a 64-bit integer, signed or not. */
export const INT64_TEXT_LENGTH = 20;

const MINUS = 45;
const ZERO = 48;
const BILLION = 1_000_000_000;
const SAFE_DIGITS = 15;
const DIGIT_PAIRS = new Uint16Array(100).map((_, n) => ((ZERO + n / 10) << 8) | (ZERO + (n % 10)));

/** Brings a bigint to the form that `Int64` promises. */
export function narrow(value: bigint): Int64 {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

/** Reads a canonical integer: no `+`, spaces, leading zeros or `-0`, and within 64 signed bits. */
export function parseInt64(text: Slice): Int64 | undefined {
  const { bytes, start, end } = text;
  if (start === end || end - start > INT64_TEXT_LENGTH) return undefined;
  const negative = bytes[start] === MINUS;
  const first = negative ? start + 1 : start;
  if (first === end) return undefined;
  if (bytes[first] === ZERO) return end - start === 1 ? 0 : undefined;
  let value = 0;
  for (let i = first; i < end; i++) {
    const digit = bytes[i] - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  if (end - first <= SAFE_DIGITS || value <= Number.MAX_SAFE_INTEGER) return negative ? -value : value;
  const exact = BigInt(text.latin1());
  return exact < INT64_MIN || exact > INT64_MAX ? undefined : exact;
}

/** The sum, or undefined if it leaves 64 signed bits. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  const sum = BigInt(a) + BigInt(b);
  return sum < INT64_MIN || sum > INT64_MAX ? undefined : narrow(sum);
}

const POWERS_OF_TEN = new Int32Array([1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9]);

// Values from 0 up to a billion get functions of their own, which V8 compiles to integer arithmetic.
function digitCount(small: number): number {
  if (small < 10) return 1;
  // With a branch for each length, a counter that gained a digit would make V8 discard its command's compiled code.
  // 1233 / 4096 is the logarithm of 2.
  const estimate = ((32 - Math.clz32(small)) * 1233) >> 12;
  return estimate + (((POWERS_OF_TEN[estimate] - 1 - small) >> 31) & 1);
}

/** Exact for any safe integer, whose quotient is never rounded up to a whole number. `%` would call the C library. */
function billionsIn(size: number): number {
  return (size / BILLION) | 0;
}

/** Fills `count` digits, with leading zeros if need be. */
export function writeDigits(target: Uint8Array, at: number, small: number, count: number): number {
  let position = at + count;
  for (; position > at + 1; position -= 2) {
    const high = (small / 100) | 0;
    const pair = DIGIT_PAIRS[small - high * 100];
    target[position - 2] = pair >> 8;
    target[position - 1] = pair;
    small = high;
  }
  if (position > at) target[at] = ZERO + small;
  return at + count;
}

/** The number of bytes that `writeDecimal` writes. */
export function decimalLength(value: Int64): number {
  if (typeof value !== 'number') return value.toString().length;
  const size = Math.abs(value);
  return (value < 0 ? 1 : 0) + (size < BILLION ? digitCount(size | 0) : 9 + digitCount(billionsIn(size)));
}

/** Writes an integer as decimal text, and returns the offset after it. */
export function writeDecimal(target: Uint8Array, at: number, value: Int64): number {
  if (typeof value !== 'number' || value < 0 || value >= BILLION) return writeLarge(target, at, value);
  return writeDigits(target, at, value | 0, digitCount(value | 0));
}

function writeLarge(target: Uint8Array, at: number, value: Int64): number {
  if (typeof value !== 'number') return writeLatin1(target, at, value.toString());
  if (value < 0) {
    target[at] = MINUS;
    return writeDecimal(target, at + 1, -value);
  }
  const high = billionsIn(value);
  return writeDigits(
    target,
    writeDigits(target, at, high, digitCount(high)),
    (value - high * BILLION) | 0,
    9,
  );
}

/** Writes one byte per character, and returns the offset after them. */
export function writeLatin1(target: Uint8Array, at: number, text: string): number {
  for (let i = 0; i < text.length; i++) target[at++] = text.charCodeAt(i);
  return at;
}
