// Puts short strings together. Each function gives null for what it leaves to Lua: long results, odd values, errors.

import { burn } from './fuel';
import {
  MAX_DECIMALS,
  MAX_NUMBER_LENGTH,
  readPlainNumber,
  writeDigits,
  writeFixed,
  writeNumber,
  writeSign,
} from './numbers';
import { isNull, LuaString, Thread, Type, Value } from './objects';
import { copyBytes, intern } from './strings';

const CAPACITY: usize = 8192;
/** The widest that a conversion can be padded. */
const MAX_WIDTH: usize = 99;
/** With slack for one number, so that only strings are measured before they are written. */
const BUFFER = memory.data(<i32>(CAPACITY + MAX_NUMBER_LENGTH + MAX_WIDTH), 8);
const BUFFER_END = BUFFER + CAPACITY;

const SPACE: u8 = 0x20;
const PERCENT: u8 = 0x25;
const MINUS: u8 = 0x2d;
const POINT: u8 = 0x2e;
const ZERO: u8 = 0x30;
const LETTER_D: u8 = 0x64;
const LETTER_F: u8 = 0x66;
const LETTER_S: u8 = 0x73;

export const NO_STRING = changetype<LuaString>(0);

/** The functions that write return the address after, or 0 to give up. */
function hasRoomAfter(at: usize): bool {
  return at !== 0 && at <= BUFFER_END;
}

function writeString(at: usize, string: LuaString): usize {
  return string.length > BUFFER_END - at ? 0 : copyBytes(at, string.bytes, string.length);
}

function writeValue(at: usize, value: Value): usize {
  if (value.type === Type.String) return writeString(at, value.string);
  return value.type === Type.Number ? writeNumber(at, value.number) : 0;
}

/** Joins the strings and numbers from `first` up to `end`. The separator may be null. */
export function join(thread: Thread, first: Value, end: Value, separator: LuaString): LuaString {
  let at = BUFFER;
  for (let value = first; value.isBelow(end); value = value.plus(1)) {
    burn(1);
    if (value !== first && !isNull(separator)) at = writeString(at, separator);
    if (at !== 0) at = writeValue(at, value);
    if (!hasRoomAfter(at)) return NO_STRING;
  }
  return intern(thread, BUFFER, at - BUFFER);
}

/** `string.format` of the values from `first` up to `end`, with `%s`, `%d`, `%05d`, `%f`, `%.2f` and the like. */
export function format(thread: Thread, pattern: LuaString, first: Value, end: Value): LuaString {
  const patternEnd = pattern.bytes + pattern.length;
  let value = first;
  let at = BUFFER;
  for (let next = pattern.bytes; next < patternEnd; next++) {
    const byte = load<u8>(next);
    if (byte !== PERCENT || load<u8>(++next) === PERCENT) {
      store<u8>(at++, byte);
    } else {
      if (!value.isBelow(end)) return NO_STRING;
      const padding = load<u8>(next) === ZERO ? load<u8>(next++) : SPACE;
      const width = readCount(next);
      next = skipCount(next);
      const hasPrecision = load<u8>(next) === POINT;
      const precision = hasPrecision ? <i32>readCount(++next) : -1;
      if (hasPrecision) next = skipCount(next);
      at = pad(at, convert(at, value, load<u8>(next), precision), width, padding, load<u8>(next));
      value = value.plus(1);
    }
    if (!hasRoomAfter(at)) return NO_STRING;
  }
  return intern(thread, BUFFER, at - BUFFER);
}

function isDigit(at: usize): bool {
  return <u32>load<u8>(at) - ZERO <= 9;
}

/** A width or a precision has up to two digits. */
function skipCount(at: usize): usize {
  return isDigit(at) ? at + 1 + <usize>isDigit(at + 1) : at;
}

function readCount(at: usize): u32 {
  let count: u32 = 0;
  for (const end = skipCount(at); at < end; at++) count = count * 10 + load<u8>(at) - ZERO;
  return count;
}

function convert(at: usize, value: Value, kind: u8, precision: i32): usize {
  if (kind === LETTER_S) {
    const end: usize = precision < 0 ? writeValue(at, value) : 0;
    // Lua prints a short string only as far as its first zero.
    for (let byte = at; byte < end; byte++) if (load<u8>(byte) === 0) return 0;
    return end;
  }
  const number = value.type === Type.String ? readPlainNumber(value.string.bytes) : value.number;
  if (value.type !== Type.String && value.type !== Type.Number) return 0;
  if (kind === LETTER_F && precision <= <i32>MAX_DECIMALS)
    return writeFixed(at, number, precision < 0 ? 6 : precision);
  if (kind !== LETTER_D || precision >= 0 || !(abs(number) < 1e18)) return 0;
  const whole = <i64>number;
  return writeDigits(writeSign(at, <f64>whole), abs(whole), 0);
}

/** Moves what lies from `start` to `end` right, to fill the width. */
function pad(start: usize, end: usize, width: u32, padding: u8, kind: u8): usize {
  if (end === 0 || end - start >= width) return end;
  if (padding === ZERO && kind === LETTER_S) return 0;
  const gap = start + width - end;
  const from = start + <usize>(padding === ZERO && load<u8>(start) === MINUS);
  memory.copy(from + gap, from, end - from);
  memory.fill(from, padding, gap);
  return end + gap;
}
