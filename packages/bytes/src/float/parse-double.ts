import type { Slice } from '../slice';
import { parsePlainDecimal } from './plain-decimal';

const DECIMAL = /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^inf(?:inity)?$/i;
const WRITTEN_AS_ZERO = /^[+-]?(?:[0.]+(?:e|$)|0x[0.]+(?:p|$))/i;

/**
 * Reads a double as Redis reads an argument: all of the text must be what C's strtod accepts,
 * with no leading space, and it may not be NaN, overflow, or underflow to zero.
 */
export function parseDouble(text: Slice): number | undefined {
  const plain = parsePlainDecimal(text);
  if (!Number.isNaN(plain)) return plain;
  const spelling = text.latin1();
  const value = parseSpelling(spelling);
  if (value === 0) return WRITTEN_AS_ZERO.test(spelling) ? value : undefined;
  return Number.isFinite(value) || /inf/i.test(spelling) ? orUndefined(value) : undefined;
}

/**
 * Reads a double as Redis reads the bound of a score range: the text ends at a NUL, may be
 * empty (zero) or have leading spaces, and a value out of range becomes infinite or zero.
 */
export function parseDoubleLoosely(text: Slice): number | undefined {
  const plain = parsePlainDecimal(text);
  if (!Number.isNaN(plain)) return plain;
  if (text.is('+inf')) return Number.POSITIVE_INFINITY;
  if (text.is('-inf')) return Number.NEGATIVE_INFINITY;
  const [spelling] = text.latin1().split('\0', 1);
  return spelling === '' ? 0 : orUndefined(parseSpelling(spelling.replace(/^[\t-\r ]+/, '')));
}

function orUndefined(value: number): number | undefined {
  return Number.isNaN(value) ? undefined : value;
}

/** NaN for anything that is not a number. */
function parseSpelling(spelling: string): number {
  const sign = spelling[0] === '-' ? -1 : 1;
  const unsigned = sign < 0 || spelling[0] === '+' ? spelling.slice(1) : spelling;
  if (DECIMAL.test(unsigned)) return sign * Number(unsigned);
  if (INFINITY.test(unsigned)) return sign * Number.POSITIVE_INFINITY;
  const parts = HEXADECIMAL.exec(unsigned);
  if (parts === null) return Number.NaN;
  const [, whole, fraction = '', exponent = '0'] = parts;
  return (
    sign * scaleHexadecimal((whole + fraction).replace(/^0+/, ''), Number(exponent) - 4 * fraction.length)
  );
}

/** The double nearest to hexadecimal `digits` times 2^`exponent`. */
function scaleHexadecimal(digits: string, exponent: number): number {
  // Sixteen digits and a mark for any that are dropped decide the rounding.
  const mark = /[^0]/.test(digits.slice(16)) ? '1' : '0';
  const kept = digits.slice(0, 16) + mark;
  const significand = BigInt(`0x${kept}`);
  const power = exponent + 4 * (digits.length - kept.length);
  if (significand === 0n || power < -1200) return 0;
  if (power > 1100) return Number.POSITIVE_INFINITY;
  // Through exact decimal text, so that a subnormal is rounded only once.
  return Number(power < 0 ? `${significand * 5n ** BigInt(-power)}e${power}` : significand << BigInt(power));
}
