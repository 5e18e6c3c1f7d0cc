import type { Slice } from '../slice';

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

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
  const [spelling] = text.latin1().split('\0', 1);
  return spelling === '' ? 0 : orUndefined(parseSpelling(spelling.replace(/^[\t-\r ]+/, '')));
}

function orUndefined(value: number): number | undefined {
  return Number.isNaN(value) ? undefined : value;
}

/** When the digits and the power of ten are both exact, one division rounds correctly. Otherwise NaN. */
function parsePlainDecimal({ bytes, start, end }: Slice): number {
  if (start === end) return Number.NaN;
  const negative = bytes[start] === MINUS;
  const first = negative || bytes[start] === PLUS ? start + 1 : start;
  let digits = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (bytes[at] === POINT && point < 0) point = at;
    else return Number.NaN;
  }
  const places = point < 0 ? 0 : end - point - 1;
  const hasDigit = end - first > (point < 0 ? 0 : 1);
  if (!hasDigit || digits > Number.MAX_SAFE_INTEGER || places >= POWERS_OF_TEN.length) return Number.NaN;
  return (negative ? -digits : digits) / POWERS_OF_TEN[places];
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
