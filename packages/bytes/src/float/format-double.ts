import { type Int64, writeDecimal, writeLatin1 } from '../int64';
import { Slice } from '../slice';
import { DecimalDigits } from './grisu';
import { findOrdinaryDigits } from './ordinary-digits';

/** Room for anything that `writeDouble` writes. */
export const MAX_DOUBLE_TEXT_LENGTH = 32;

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const EXPONENT = 101;

const decimal = new DecimalDigits();
const text = new Slice(new Uint8Array(MAX_DOUBLE_TEXT_LENGTH));

/** The integer that Redis prints or stores in place of a double: any whole one within ±2^62. -0 gives 0. */
export function wholeDouble(value: number): Int64 | undefined {
  if (Number.isSafeInteger(value)) return value + 0;
  return Number.isInteger(value) && Math.abs(value) <= 2 ** 62 ? BigInt(value) : undefined;
}

/** Writes a double as Redis does in replies and listpacks, and returns the offset after it. */
export function writeDouble(target: Uint8Array, at: number, value: number): number {
  if (value > 0 && value === (value | 0)) return writeDecimal(target, at, value | 0);
  if (Number.isNaN(value)) return writeLatin1(target, at, 'nan');
  if (value < 0 || Object.is(value, -0)) target[at++] = MINUS;
  const size = Math.abs(value);
  const whole = wholeDouble(size);
  if (whole !== undefined) return writeDecimal(target, at, whole);
  if (size === Number.POSITIVE_INFINITY) return writeLatin1(target, at, 'inf');
  if (!findOrdinaryDigits(size, decimal)) decimal.convert(size);
  const { count, power } = decimal;
  const exponent = power + count - 1;
  const isPlain = power >= 0 ? power <= 7 : power > -7 || Math.abs(exponent) < 4;
  if (isPlain) return writeDigits(target, at, exponent + 1);
  at = writeDigits(target, at, 1);
  target[at++] = EXPONENT;
  if (exponent >= 0) target[at++] = PLUS;
  return writeDecimal(target, at, exponent);
}

/** Writes a value from 0.0001 up as `%.17g` does, and returns the offset after it, or -1 if it is not ordinary. */
export function writeOrdinaryInFull(target: Uint8Array, at: number, value: number): number {
  if (Number.isSafeInteger(value) && value !== 0) return writeDecimal(target, at, value);
  if (Math.abs(value) < 0.0001 || !findOrdinaryDigits(Math.abs(value), decimal, false)) return -1;
  if (value < 0) target[at++] = MINUS;
  return writeDigits(target, at, decimal.power + decimal.count);
}

export function formatDouble(value: number): string {
  text.end = writeDouble(text.bytes, 0, value);
  return text.latin1();
}

/** Writes the digits with the point after `whole` of them, padding with zeros on either side. */
function writeDigits(target: Uint8Array, at: number, whole: number): number {
  const { digits, count } = decimal;
  if (whole <= 0) target[at++] = ZERO;
  for (let i = 0; i < whole; i++) target[at++] = i < count ? digits[i] : ZERO;
  if (whole >= count) return at;
  target[at++] = POINT;
  for (let i = whole; i < 0; i++) target[at++] = ZERO;
  for (let i = Math.max(whole, 0); i < count; i++) target[at++] = digits[i];
  return at;
}
