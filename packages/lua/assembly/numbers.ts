// Everyday numbers to and from text. The C library gets the rest: it is exact, but emulates 128-bit floats.

import { burn } from './fuel';
import { parseNumber } from './host';
import { luaO_str2d, sprintf } from './vm';

/** Where the VM keeps `%.14g`, its format for every number. */
const NUMBER_FORMAT: usize = 3715;
/** Room for anything that is written here. */
export const MAX_NUMBER_LENGTH: usize = 32;

const MINUS: u8 = 0x2d;
const POINT: u8 = 0x2e;
const ZERO: u8 = 0x30;

export const MAX_DECIMALS: u32 = 17;
const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
]);
/** So many digits always make an exact double. */
const EXACT_DIGITS: u32 = 15;
const ARGUMENT = memory.data(8, 8);

function powerOfTen(exponent: u32): f64 {
  return load<f64>(exponent * 8, POWERS_OF_TEN);
}

/** Writes `digits` with a point before the last `decimals` of them, and returns the address after. */
export function writeDigits(at: usize, digits: u64, decimals: u32): usize {
  let count: u32 = 1;
  for (let next: u64 = 10; next <= digits; next *= 10) count++;
  const end = at + max(count, decimals + 1) + <usize>(decimals > 0);
  const point: usize = decimals > 0 ? end - decimals - 1 : 0;
  for (let place = end - 1; place >= at; place--) {
    if (place === point) {
      store<u8>(place, POINT);
    } else {
      // A division of 32 bits becomes a multiplication, and one of 64 does not.
      const rest = digits >> 32 === 0 ? <u64>(<u32>digits / 10) : digits / 10;
      store<u8>(place, ZERO + <u8>(digits - rest * 10));
      digits = rest;
    }
  }
  return end;
}

export function writeSign(at: usize, value: f64): usize {
  store<u8>(at, MINUS);
  return at + <usize>(reinterpret<u64>(value) >> 63);
}

/** The integer nearest to `size * 10^decimals`, or -1 if that has over 14 digits or is in doubt. */
function scale(size: f64, decimals: u32): i64 {
  const product = size * powerOfTen(decimals);
  const rounded = nearest(product);
  // Below 1e14, the product is within 1/128 of the exact one.
  return rounded < 1e14 && abs(product - rounded) < 0.49 ? <i64>rounded : -1;
}

/** `%.{decimals}f`. Returns the address after it, or 0 for a number that it leaves to the C library. */
export function writeFixed(at: usize, value: f64, decimals: u32): usize {
  const digits = scale(abs(value), decimals);
  return digits < 0 ? 0 : writeDigits(writeSign(at, value), digits, decimals);
}

/** A number as Lua writes it. Returns the address after it. */
export function writeNumber(at: usize, value: f64): usize {
  const size = abs(value);
  if (size < 1e14 && size === floor(size)) return writeDigits(writeSign(at, value), <u64>size, 0);
  let decimals: u32 = 0;
  while (decimals < MAX_DECIMALS && size * powerOfTen(decimals) < 1e13) decimals++;
  let end: usize = size >= 1e-4 ? writeFixed(at, value, decimals) : 0;
  if (end === 0) {
    store<f64>(ARGUMENT, value);
    sprintf(at, NUMBER_FORMAT, ARGUMENT);
    for (end = at; load<u8>(end) !== 0; ) end++;
  } else if (decimals > 0) {
    while (load<u8>(end - 1) === ZERO) end--;
    if (load<u8>(end - 1) === POINT) end--;
  }
  return end;
}

export function print(target: usize, format: usize, values: usize): void {
  if (format === NUMBER_FORMAT) store<u8>(writeNumber(target, load<f64>(values)), 0);
  else sprintf(target, format, values);
}

/** Reads a C string of a few digits, with perhaps a minus and a point. NaN for any other. */
export function readPlainNumber(text: usize): f64 {
  const isNegative = load<u8>(text) === MINUS;
  let digits: u64 = 0;
  let count: u32 = 0;
  let point: i32 = -1;
  for (let at = text + <usize>isNegative; ; at++) {
    const byte = load<u8>(at);
    const digit = <u32>byte - ZERO;
    if (digit <= 9 && count++ < EXACT_DIGITS) digits = digits * 10 + digit;
    else if (byte === POINT && point < 0) point = count;
    else if (byte === 0 && count > 0) break;
    else return NaN;
  }
  // With both parts exact, one division rounds correctly.
  const size = point < 0 ? <f64>(<i64>digits) : <f64>(<i64>digits) / powerOfTen(count - point);
  return isNegative ? -size : size;
}

export function readNumber(text: usize, result: usize): bool {
  let value = readPlainNumber(text);
  if (isNaN(value)) {
    let length: usize = 0;
    while (length <= MAX_NUMBER_LENGTH && load<u8>(text + length) !== 0) length++;
    burn(length);
    if (length <= MAX_NUMBER_LENGTH) value = parseNumber(text, length);
    if (isNaN(value)) return luaO_str2d(text, result);
  }
  store<f64>(result, value);
  return true;
}
