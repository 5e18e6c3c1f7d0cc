import type { Slice } from '../slice';
import { DoubleDouble } from './double-double';

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const EXPONENT = 101;

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Below this, one more digit still gives an exact integer. */
const ROOM_FOR_DIGIT = 9e14;
const MAX_EXTRA_DIGITS = 15;
/** Far more than the relative error of a double-double's low part. */
const DOUBT = 1 + 2 ** -30;

/** An everyday decimal: `sign` × (the digits of `leading`, then `extraDigits` of `extra`) × 10^`power`. */
export class PlainDecimal {
  private sign = 1;
  private leading = 0;
  private extra = 0;
  private extraDigits = 0;
  private power = 0;

  /** Says whether the text is such a decimal. */
  read({ bytes, start, end }: Slice): boolean {
    if (start === end) return false;
    const sign = bytes[start] === MINUS ? -1 : 1;
    const first = sign < 0 || bytes[start] === PLUS ? start + 1 : start;
    let leading = 0;
    let extra = 0;
    let extraDigits = 0;
    let point = -1;
    let at = first;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit < 0 || digit > 9) {
        if (bytes[at] !== POINT || point >= 0) break;
        point = at;
      } else if (leading < ROOM_FOR_DIGIT) {
        leading = leading * 10 + digit;
      } else {
        extra = extra * 10 + digit;
        extraDigits++;
      }
    }
    const hasDigit = at - first > (point < 0 ? 0 : 1);
    const power = (at === end ? 0 : parseExponent(bytes, at, end)) - (point < 0 ? 0 : at - point - 1);
    if (!hasDigit || extraDigits > MAX_EXTRA_DIGITS || !(Math.abs(power) < POWERS_OF_TEN.length))
      return false;
    this.sign = sign;
    this.leading = leading;
    this.extra = extra;
    this.extraDigits = extraDigits;
    this.power = power | 0;
    return true;
  }

  /** To about 100 bits. */
  precisely(into: DoubleDouble): DoubleDouble {
    const { sign, extraDigits, power } = this;
    into.set(sign * this.leading);
    if (extraDigits > 0) into.times(POWERS_OF_TEN[extraDigits]).plus(sign * this.extra);
    return power < 0 ? into.over(POWERS_OF_TEN[-power]) : into.times(POWERS_OF_TEN[power]);
  }

  /** The nearest double, or NaN if it is too close to call. */
  nearest(): number {
    const { sign, leading, power } = this;
    // With both parts exact, one operation rounds correctly.
    if (this.extraDigits === 0)
      return sign * (power < 0 ? leading / POWERS_OF_TEN[-power] : leading * POWERS_OF_TEN[power]);
    const { high, low } = this.precisely(exact);
    return high + low * DOUBT === high ? high : Number.NaN;
  }
}

const exact = new DoubleDouble();
const decimal = new PlainDecimal();

/**
 * Reads everyday decimals, scores in a listpack among them, without making a string. It gives the
 * nearest double, or NaN for any text that it cannot be sure of.
 */
export function parsePlainDecimal(text: Slice): number {
  return decimal.read(text) ? decimal.nearest() : Number.NaN;
}

function parseExponent(bytes: Uint8Array, at: number, end: number): number {
  if ((bytes[at++] | 32) !== EXPONENT || at === end) return Number.NaN;
  const sign = bytes[at] === MINUS ? -1 : 1;
  if (sign < 0 || bytes[at] === PLUS) at++;
  let exponent = at === end ? Number.NaN : 0;
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    exponent = exponent * 10 + digit;
  }
  return sign * exponent;
}
