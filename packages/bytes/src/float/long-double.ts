// INCRBYFLOAT computes in C's `long double`, which on x86 has a 64-bit significand. That is why
// 0.1 + 0.2 prints as 0.3 there, and why a JavaScript number cannot stand in for it.

import type { Slice } from '../slice';

/** The value significand × 2^exponent. An infinity has the exponent `Infinity`. */
export interface LongDouble {
  readonly significand: bigint;
  readonly exponent: number;
}

export const LONG_DOUBLE_ZERO: LongDouble = { significand: 0n, exponent: 0 };

const PRECISION = 64;
/** The smallest subnormal is 2^MIN_EXPONENT, and every finite value is below 2^MAX_EXPONENT. */
const MIN_EXPONENT = -16445;
const MAX_EXPONENT = 16384;

export const LONG_DOUBLE_MAX: LongDouble = {
  significand: 2n ** 64n - 1n,
  exponent: MAX_EXPONENT - PRECISION,
};

const MAX_TEXT_LENGTH = 5119;
const DECIMALS = 17;
const DECIMAL_SCALE = 10n ** BigInt(DECIMALS);

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^([+-]?)inf(?:inity)?$/i;

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function bitLength(magnitude: bigint): number {
  const hex = magnitude.toString(16);
  return hex.length * 4 + 28 - Math.clz32(Number.parseInt(hex[0], 16));
}

/** magnitude / 2^bits, to nearest with ties to even. */
function shiftRounded(magnitude: bigint, bits: number): bigint {
  if (bits <= 0) return magnitude << BigInt(-bits);
  const shift = BigInt(bits);
  const belowHalf = (1n << (shift - 1n)) - 1n;
  return (magnitude + belowHalf + ((magnitude >> shift) & 1n)) >> shift;
}

/** The nearest long double to exact × 2^exponent, or undefined on overflow. */
function round(exact: bigint, exponent: number): LongDouble | undefined {
  const magnitude = abs(exact);
  const excess = Math.max(0, bitLength(magnitude) - PRECISION, MIN_EXPONENT - exponent);
  const rounded = shiftRounded(magnitude, excess);
  if (rounded === 0n) return LONG_DOUBLE_ZERO;
  if (bitLength(rounded) + exponent + excess > MAX_EXPONENT) return undefined;
  return { significand: exact < 0n ? -rounded : rounded, exponent: exponent + excess };
}

/** The nearest long double to digits × 10^power. */
function fromDecimal(digits: bigint, power: number): LongDouble | undefined {
  const scale = 5n ** BigInt(Math.abs(power));
  if (power >= 0) return round(digits * scale, power);
  // Spare bits in the quotient, and a last one that says "inexact", make one rounding enough.
  const shift = bitLength(scale) + PRECISION + 2;
  const dividend = digits << BigInt(shift);
  return round((dividend / scale) | (dividend % scale === 0n ? 0n : 1n), power - shift);
}

/** Reads what `strtold` reads, but not NaN, spaces, or a value that overflows or underflows to zero. */
export function parseLongDouble(source: Slice): LongDouble | undefined {
  if (source.length > MAX_TEXT_LENGTH) return undefined;
  const text = source.latin1();
  const decimal = DECIMAL.exec(text);
  const match = decimal ?? HEXADECIMAL.exec(text);
  if (match === null) {
    return INFINITY.test(text) ? { significand: text[0] === '-' ? -1n : 1n, exponent: Infinity } : undefined;
  }
  const [, sign, whole, fraction = '', statedPower = '0'] = match;
  const digits = BigInt(`${decimal ? '' : '0x'}${whole}${fraction}`);
  if (digits === 0n) return LONG_DOUBLE_ZERO;
  const power = Number(statedPower) - fraction.length * (decimal ? 1 : 4);
  // No digits could bring this back into range, and it would take long to compute.
  if (Math.abs(power) > MAX_TEXT_LENGTH * 4 - MIN_EXPONENT) return undefined;
  const value = decimal ? fromDecimal(digits, power) : round(digits, power);
  if (value === undefined || value.significand === 0n) return undefined;
  return sign === '-' ? negateLongDouble(value) : value;
}

export function isFiniteLongDouble(value: LongDouble): boolean {
  return value.exponent !== Infinity;
}

/** The rounded sum, or undefined if it is infinite or not a number. */
export function addLongDoubles(a: LongDouble, b: LongDouble): LongDouble | undefined {
  if (!isFiniteLongDouble(a) || !isFiniteLongDouble(b)) return undefined;
  const exponent = Math.min(a.exponent, b.exponent);
  return round(scaledTo(a, exponent) + scaledTo(b, exponent), exponent);
}

export function negateLongDouble({ significand, exponent }: LongDouble): LongDouble {
  return { significand: -significand, exponent };
}

export function isLongDoubleBelow(a: LongDouble, b: LongDouble): boolean {
  const exponent = Math.min(a.exponent, b.exponent, MAX_EXPONENT);
  return scaledTo(a, exponent) < scaledTo(b, exponent);
}

/** The significand that goes with a lower exponent. An infinity comes out above every finite value. */
function scaledTo(value: LongDouble, exponent: number): bigint {
  return value.significand << BigInt(Math.min(value.exponent, MAX_EXPONENT) - exponent);
}

/** A finite value with up to 17 decimals and never an exponent, as `%.17Lf` less its trailing zeros. */
export function formatLongDouble({ significand, exponent }: LongDouble): string {
  const scaled = shiftRounded(abs(significand) * DECIMAL_SCALE, -exponent);
  const digits = scaled.toString().padStart(DECIMALS + 1, '0');
  const sign = significand < 0n && scaled > 0n ? '-' : '';
  return sign + digits.slice(0, -DECIMALS) + `.${digits.slice(-DECIMALS)}`.replace(/\.?0*$/, '');
}
