// AssemblyScript: the one pass of src/listpack/vouch.ts, in the memory of codecs.ts. src/listpack/element.ts has the format.

import { INPUT, OUTPUT } from './codecs';

/** Where `expand` leaves one. */
const LISTPACK = OUTPUT;
const TABLE = INPUT;
const DOUBT = -1;
const HEADER_SIZE = 6;
/** The hashes of this many fill at most half of their table. */
const MAX_NAMES = 4095;
/** After the hashes, room for two integers as text. */
const DIGITS = TABLE + 32768;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

function isText(head: i32): bool {
  return (head & 0xc0) === 0x80 || (head & 0xf0) === 0xe0;
}

function integerAt(at: i32): i64 {
  const head = i32(load<u8>(at));
  if (head < 0x80) return head;
  if (head < 0xe0) return ((head << 27) | (i32(load<u8>(at + 1)) << 19)) >> 19;
  const unused = head === 0xf4 ? 0 : 48 - 8 * (head - 0xf1);
  return (load<i64>(at + 1) << unused) >> unused;
}

function mayBeInteger(start: i32, end: i32): bool {
  if (end - start > 20 || start === end) return false;
  let at = load<u8>(start) === MINUS ? start + 1 : start;
  while (at < end && u32(load<u8>(at)) - ZERO <= 9) at++;
  return at === end;
}

/** The size of an element's head and data if it surely has the shortest encoding, and otherwise 0. */
function bodySizeAt(at: i32): i32 {
  const head = i32(load<u8>(at));
  if (head < 0x80) return 1;
  if (head < 0xc0) return inline.always(mayBeInteger(at + 1, at + head - 0x7f)) ? 0 : head - 0x7f;
  if (head < 0xe0) return u64(integerAt(at)) < 128 ? 0 : 2;
  if (head < 0xf0) {
    const length = ((head & 15) << 8) | i32(load<u8>(at + 1));
    return length < 64 ? 0 : length + 2;
  }
  if (head === 0xf0 || head > 0xf4) return 0;
  const value = integerAt(at);
  const narrowerBits = head === 0xf1 ? 12 : 8 * (head - 0xf1) + 7;
  if ((value ^ (value >> 63)) >> narrowerBits === 0) return 0;
  return head === 0xf4 ? 9 : head - 0xee;
}

/** The same with its backlen, which must be right. */
function sizeAt(at: i32): i32 {
  const opening = i32(load<u16>(at));
  const short = (opening & 0xff) - 0x7f;
  // The commonest: a short text that does not start as a number does.
  if (u32(short - 2) < 63 && opening >> 8 > ZERO + 9)
    return i32(load<u8>(at + short)) === short ? short + 1 : 0;
  const body = inline.always(bodySizeAt(at));
  if (body < 128) return body > 0 && i32(load<u8>(at + body)) === body ? body + 1 : 0;
  return i32(load<u16>(at + body)) === ((body >> 7) | (((body | 0x80) & 0xff) * 256)) ? body + 2 : 0;
}

/** Notes the hash of an element, and says whether it is new. */
function isNew(at: i32, size: i32, seed: u64, mask: u32): bool {
  const multiplier = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
  let state = seed;
  for (; size > 8; at += 8, size -= 8) state = rotl<u64>((state ^ load<u64>(at)) * multiplier, 29);
  state = (state ^ (load<u64>(at) << (64 - 8 * size))) * multiplier;
  const hash = u32(((state ^ (state >> 32)) * multiplier) >> 32) | 1;
  let slot = hash & mask;
  for (let other = load<u32>(TABLE + slot); other !== 0; other = load<u32>(TABLE + slot)) {
    if (other === hash) return false;
    slot = (slot + 4) & mask;
  }
  store<u32>(TABLE + slot, hash);
  return true;
}

/** The number that eight digits spell, or -1 if they are not all digits. */
function eightDigits(word: u64): i64 {
  const ones = (u64(0x01010101) << 32) | 0x01010101;
  let digits = word - ones * ZERO;
  if (((digits | (digits + ones * 0x76)) & (ones * 0x80)) !== 0) return -1;
  digits = (digits * 10 + (digits >> 8)) & ((u64(0x00ff00ff) << 32) | 0x00ff00ff);
  digits = (digits * 100 + (digits >> 16)) & ((u64(0xffff) << 32) | 0xffff);
  return u32(digits * 10000 + (digits >> 32));
}

/** How far `roughly` may be from the nearest double, as a share. */
const ROUGHNESS = 1e-14;

/** Reads digits with an optional minus and fraction. Any other text is NaN. */
function roughly(at: i32, end: i32): f64 {
  let scale: f64 = load<u8>(at) === MINUS ? -1 : 1;
  if (scale < 0) at++;
  const first = at;
  let digits: i64 = 0;
  for (; at < end && u32(load<u8>(at)) - ZERO <= 9; at++) digits = digits * 10 + i64(load<u8>(at)) - ZERO;
  if (at === first || at > first + 18 || (at < end && load<u8>(at++) !== POINT)) return Number.NaN;
  for (; at + 8 <= end && digits < 10_000_000_000; at += 8, scale *= 1e8) {
    const eight = inline.always(eightDigits(load<u64>(at)));
    if (eight < 0) return Number.NaN;
    digits = digits * 100_000_000 + eight;
  }
  for (; at < end; at++) {
    if (u32(load<u8>(at)) - ZERO > 9) return Number.NaN;
    if (digits >> 56 !== 0) continue;
    digits = digits * 10 + i64(load<u8>(at)) - ZERO;
    scale *= 10;
  }
  return f64(digits) / scale;
}

function compare(a: i32, aEnd: i32, b: i32, bEnd: i32): i32 {
  for (; a < aEnd && b < bEnd; a++, b++)
    if (load<u8>(a) !== load<u8>(b)) return i32(load<u8>(a)) - i32(load<u8>(b));
  return aEnd - a - (bEnd - b);
}

/** The second result of `textStart`. */
let textEnd = 0;

/** An integer is spelt out, to end at `room`. */
function textStart(at: i32, room: i32): i32 {
  const head = i32(load<u8>(at));
  if (isText(head)) {
    textEnd = at + bodySizeAt(at);
    return at + (head < 0xc0 ? 1 : 2);
  }
  const value = integerAt(at);
  textEnd = room;
  for (let rest = u64(abs(value)); rest > 0 || room === textEnd; rest /= 10)
    store<u8>(--room, ZERO + u32(rest % 10));
  if (value < 0) store<u8>(--room, MINUS);
  return room;
}

function precedes(a: i32, b: i32): bool {
  const start = textStart(a, DIGITS + 24);
  const end = textEnd;
  const otherStart = textStart(b, DIGITS + 48);
  return compare(start, end, otherStart, textEnd) < 0;
}

function areElements(count: i32, end: i32): bool {
  let at = LISTPACK + HEADER_SIZE;
  for (; count > 0 && at < end; count--) {
    const size = inline.always(sizeAt(at));
    if (size === 0) return false;
    at += size;
  }
  return count === 0 && at === end;
}

/** Returns the number of elements in the listpack, or -1 in any doubt. `shape` is a `ListpackShape`. */
export function vouch(length: i32, shape: i32, seed: i32): i32 {
  const end = LISTPACK + length - 1;
  const count = i32(load<u16>(LISTPACK + 4));
  if (length <= HEADER_SIZE || load<i32>(LISTPACK) !== length || load<u8>(end) !== 0xff) return DOUBT;
  if (shape === 0) return areElements(count, end) ? count : DOUBT;
  const pairing = shape >> 1;
  const names = count >> pairing;
  if (names > MAX_NAMES || (count & pairing) !== 0) return DOUBT;
  const tableBytes = min(16 << (32 - clz(names)), 32768);
  for (let slot = 0; slot < tableBytes; slot += 16) v128.store(TABLE + slot, i32x4.splat(0));

  let at = LISTPACK + HEADER_SIZE;
  let name = 0;
  let lastName = 0;
  let lastScore = 0;
  let lastCeiling = -Number.POSITIVE_INFINITY;
  for (let index = 0; index < count; index++) {
    const size = inline.always(sizeAt(at));
    if (size === 0 || at + size > end) return DOUBT;
    if ((index & pairing) === 0) {
      if (!inline.always(isNew(at, size, seed, tableBytes - 4))) return DOUBT;
      lastName = name;
      name = at;
    } else if (shape === 3) {
      const head = i32(load<u8>(at));
      if (size > 65) return DOUBT;
      const score = isText(head) ? inline.always(roughly(at + 1, at + size - 1)) : f64(integerAt(at));
      const margin = isText(head) ? abs(score) * ROUGHNESS : 0;
      if (!(score - margin > lastCeiling)) {
        const isTie = index > 1 && compare(lastScore, name, at, at + size) === 0;
        if (!isTie || !precedes(lastName, name)) return DOUBT;
      }
      lastScore = at;
      lastCeiling = score + margin;
    }
    at += size;
  }
  return at === end ? count : DOUBT;
}
