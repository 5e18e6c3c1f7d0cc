/*
 * Long doubles of everyday size, without BigInt: a pair of doubles holds a 64-bit significand exactly. Each step
 * gives up where its hundred bits cannot settle a rounding.
 */

import { writeDecimal, writeDigits } from '../int64';
import type { Slice } from '../slice';
import { type DoubleDouble, leadingBitOf, sumError } from './double-double';
import { PlainDecimal } from './plain-decimal';

const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/** A sign, 15 digits, a point and 17 decimals. */
export const ORDINARY_TEXT_LENGTH = 34;
const LARGEST = 1e15;
/** Within this ratio, all the bits of two terms that their high parts lose fit in one double. */
const WIDEST_RATIO = 2 ** 38;
/** The share of a unit within which an inexact value rounds with certainty. */
const SURE = 0.5 - 2 ** -20;

const decimal = new PlainDecimal();

/** Rounds to 64 bits, ties to even, and returns by what share of the last bit that moved it. */
function round(value: DoubleDouble): number {
  const { high, low } = value;
  if (low === 0) return 0;
  const leading = leadingBitOf(high);
  const isJustBelow = Math.abs(high) === leading && high < 0 !== low < 0;
  const unit = leading * (isJustBelow ? 2 ** -64 : 2 ** -63);
  // A double of this size has no bits below `unit`.
  const shifter = unit * 1.5 * 2 ** 52;
  value.low = low + shifter - shifter;
  return Math.abs(value.low - low) / unit;
}

/** Says whether `into` now holds what `parseLongDouble` gives. */
export function parseOrdinary(text: Slice, into: DoubleDouble): boolean {
  return decimal.read(text) && round(decimal.precisely(into)) < SURE;
}

/** Says whether `sum` has now been raised by `term`, as `addLongDoubles` does it. */
export function addOrdinary(sum: DoubleDouble, term: DoubleDouble): boolean {
  const smaller = Math.min(Math.abs(sum.high), Math.abs(term.high));
  if (smaller !== 0 && Math.max(Math.abs(sum.high), Math.abs(term.high)) > smaller * WIDEST_RATIO)
    return false;
  const high = sum.high + term.high;
  const low = sumError(sum.high, term.high) + sum.low + term.low;
  round(sum.set(high + low, sumError(high, low)));
  return true;
}

/** Writes what `formatLongDouble` gives from the start of `target`, and returns its length or -1. Uses up `value`. */
export function writeOrdinary(target: Uint8Array, value: DoubleDouble): number {
  const sign = value.high < 0 ? -1 : 1;
  const size = sign * value.high;
  if (size >= LARGEST) return -1;
  let whole = Math.floor(size);
  const { high, low } = value.set(size - whole, sign * value.low).times(1e9);
  let first = Math.floor(high);
  const exactRest = (high - first + low) * 1e8;
  let rest = Math.floor(exactRest + 0.5);
  if (Math.abs(rest - exactRest) > SURE) return -1;
  const carry = Math.floor(rest / 1e8);
  rest -= carry * 1e8;
  first += carry;
  const wholeCarry = Math.floor(first / 1e9);
  first -= wholeCarry * 1e9;
  whole += wholeCarry;

  target[0] = MINUS;
  const point = writeDecimal(target, sign < 0 && whole + first + rest > 0 ? 1 : 0, whole);
  if (first + rest === 0) return point;
  target[point] = POINT;
  let end = writeDigits(target, point + 1, first | 0, 9);
  if (rest !== 0) end = writeDigits(target, end, rest | 0, 8);
  while (target[end - 1] === ZERO) end--;
  return end;
}
