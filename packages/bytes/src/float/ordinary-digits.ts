/*
 * The digits that Grisu2 would give, several times sooner. The value is scaled to 17 digits, exactly, and rounded
 * to the coarsest of three places that stays within its rounding interval. Near a border, where Grisu2's own
 * rounding errors decide, this gives up.
 */

import { writeDecimal } from '../int64';
import { leadingBitOf, productError } from './double-double';
import type { DecimalDigits } from './grisu';
import { POWERS_OF_TEN } from './plain-decimal';

const ZERO = 48;
/** Between these, the scale is an exact double. */
const SMALLEST = 2 ** -19;
const LARGEST = 2 ** 52;
const LOW_DIGITS = 8;
const LOW_RANGE = 1e8;
/** Grisu2 errs by at most 2 parts in 512 of half the interval. */
const DOUBT = 1 / 200;

const bits = new DataView(new ArrayBuffer(8));

/** Says whether `into` now holds the digits of a positive value: the fewest that will do, or else all 17. */
export function findOrdinaryDigits(value: number, into: DecimalDigits, fewest = true): boolean {
  if (!(value >= SMALLEST && value < LARGEST)) return false;
  bits.setFloat64(0, value, true);
  // 1233 / 4096 is log10(2).
  let decimals = 16 - ((((bits.getInt32(4, true) >> 20) - 1023) * 1233) >> 12);
  if (value * POWERS_OF_TEN[decimals] >= 1e17) decimals--;
  const scale = POWERS_OF_TEN[decimals];
  const reach = leadingBitOf(value) * scale * 2 ** -53;
  const high = Math.floor((value * scale) / LOW_RANGE);
  const low = value * scale - high * LOW_RANGE + productError(value, scale);
  for (let unit = fewest ? 100 : 1; ; unit /= 10) {
    const rounded = Math.floor(low / unit + 0.5) * unit;
    const distance = Math.abs(rounded - low);
    if (distance > reach * (1 + DOUBT)) continue;
    if (distance > reach * (1 - DOUBT) || unit / 2 - distance < reach * DOUBT) return false;
    const carry = Math.floor(rounded / LOW_RANGE);
    spell(into, (high + carry) | 0, (rounded - carry * LOW_RANGE) | 0, -decimals);
    return true;
  }
}

function spell(into: DecimalDigits, high: number, low: number, power: number): void {
  const { digits } = into;
  const highCount = writeDecimal(digits, 0, high);
  let count = highCount;
  if (low !== 0) {
    // A leading 1 keeps the zeros of `low`, and lands on a digit that is then put back.
    const last = digits[highCount - 1];
    count = writeDecimal(digits, highCount - 1, LOW_RANGE + low);
    digits[highCount - 1] = last;
  }
  while (digits[count - 1] === ZERO) count--;
  into.count = count;
  into.power = power + highCount + LOW_DIGITS - count;
}
