import { parseDouble } from '@russet/bytes';
import type { Lua } from '../lua';
import { LuaType } from '../vm/layout';
import { toInt64, toUint64 } from './integers';

const CONVERSION = /%(?:%|([-+ #0]{0,5})(\d{0,2})(?:\.(\d{0,2}))?([^%]?))/g;
const RADIX: Readonly<Record<string, number>> = { d: 10, i: 10, u: 10, o: 8, x: 16, X: 16 };
const UINT64_MAX = 2n ** 64n - 1n;

/** `string.rep`. Lua's own appends a byte at a time, and finds out late that the result cannot fit. */
export function repeat(lua: Lua): number {
  const { start, length } = lua.checkBytes(1);
  const total = length === 0 ? 0 : length * Math.max(lua.checkInteger(2), 0);
  const at = lua.scratch.clear().extend(total);
  const { bytes } = lua.vm;
  if (total > 0) bytes.copyWithin(at, start, start + length);
  for (let filled = length; filled < total; filled *= 2) {
    bytes.copyWithin(at + filled, at, at + Math.min(filled, total - filled));
  }
  lua.pushScratch();
  return 1;
}

/**
 * C's `long` has 32 bits in this VM and 64 in Redis. So before `string.format` runs, this formats
 * the integers for which that matters, and changes their conversions to `%s`.
 */
export function widenFormat(lua: Lua): undefined {
  let wide = false;
  for (let argument = lua.size; argument > 1 && !wide; argument--) wide = isWide(lua.number(argument));
  if (!wide) return;
  let argument = 1;
  const widen = (whole: string, flags?: string, width = '', precision?: string, kind = '') => {
    if (flags === undefined || ++argument > lua.size) return whole;
    const value = lua.number(argument);
    if (!Object.hasOwn(RADIX, kind) || !isWide(value)) return whole;
    lua.pushText(formatInteger(value, kind, flags, Number(width), precision));
    lua.replace(argument);
    return '%s';
  };
  lua.pushText(lua.checkBytes(1).latin1().replace(CONVERSION, widen));
  lua.replace(1);
}

function isWide(value: number): boolean {
  return !(value >= 0 && value < 2 ** 31);
}

function formatInteger(
  value: number,
  kind: string,
  flags: string,
  width: number,
  precision?: string,
): string {
  const signed = kind === 'd' || kind === 'i';
  const integer = signed ? BigInt(toInt64(value)) : toUint64(value);
  let digits = (integer < 0n ? -integer : integer).toString(RADIX[kind]);
  if (precision !== undefined) digits = (integer === 0n ? '' : digits).padStart(Number(precision), '0');

  let prefix = '';
  if (signed) prefix = integer < 0n ? '-' : (['+', ' '].find((sign) => flags.includes(sign)) ?? '');
  else if (flags.includes('#') && kind === 'o') prefix = digits.startsWith('0') ? '' : '0';
  else if (flags.includes('#') && kind !== 'u' && integer !== 0n) prefix = '0x';

  const padsWithZeros = flags.includes('0') && !flags.includes('-') && precision === undefined;
  const text = prefix + (padsWithZeros ? digits.padStart(width - prefix.length, '0') : digits);
  const padded = flags.includes('-') ? text.padEnd(width) : text.padStart(width);
  return kind === 'X' ? padded.toUpperCase() : padded;
}

/** The cases of `tonumber` that Lua would get wrong, or do slowly: its `strtod` emulates 128-bit floats. */
export function toNumber(lua: Lua): number | undefined {
  if (lua.type(2) > LuaType.nil) return parseInBase(lua);
  const value = lua.type(1) === LuaType.string ? parseDouble(lua.checkBytes(1)) : undefined;
  if (value === undefined) return undefined;
  lua.pushNumber(value);
  return 1;
}

/** In 64 bits. It leaves base 10, and bad arguments, to Lua. */
function parseInBase(lua: Lua): number | undefined {
  const base = lua.checkInteger(2);
  if (base === 10 || base < 2 || base > 36) return undefined;
  const text = lua.checkBytes(1).latin1();
  const [, sign, written = ''] = /^[\t-\r ]*([-+]?)([0-9a-z]+)[\t-\r ]*(?:\0|$)/i.exec(text) ?? [];
  const digits = base === 16 ? written.replace(/^0x/i, '') : written;
  let value = 0n;
  let valid = digits !== '';
  for (let i = 0; valid && i < digits.length; i++) {
    const digit = Number.parseInt(digits[i], base);
    valid = !Number.isNaN(digit);
    if (valid && value <= UINT64_MAX) value = value * BigInt(base) + BigInt(digit);
  }
  if (!valid) lua.pushNil();
  else if (value > UINT64_MAX) lua.pushNumber(Number(UINT64_MAX));
  else lua.pushNumber(Number(BigInt.asUintN(64, sign === '-' ? -value : value)));
  return 1;
}
