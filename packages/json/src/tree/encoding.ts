/*
 * A value is a tag and what follows it. A member of an object is its name, as a string, and then its value.
 *
 *     00..3f  a string of that length     | tag | bytes |
 *     40..7c  the integers 0 to 60        | tag |
 *     7d..7f  null, false, true           | tag |
 *     80..df  a number                    | 1, form: 4 bits, width - 1: 3 bits | width bytes |
 *     e0..ed  a small container           | e0 + kind | count: 1 | length: 2 | members |
 *     f0      a longer string             | tag | length: 4 | bytes |
 *     f1      a string in its own block   | tag | length: 4 | block: 4 |
 *     f2      a large container           | tag | kind: 1 | count: 4 | root of its runs: 4 | index of its names: 4 |
 *
 * The forms of a number are a signed integer, an IEEE float, an unsigned integer of 8 bytes or a bfloat16, and
 * from 3 on a signed integer with 1 to 9 decimal places. All is little-endian.
 */

import {
  type Int64,
  narrow,
  type Ref,
  readFloat64,
  readInt32,
  readInt64,
  writeFloat64,
  writeInt32,
  writeInteger,
} from '@russet/bytes/internals';
import type { Bytes } from './bytes';
import { bitsOf, fromBits, Kind, widthOf, withFloat } from './kinds';

export const SMALL_INTEGER = 0x40;
export const NULL = 0x7d;
export const FALSE = 0x7e;
export const TRUE = 0x7f;
export const INTEGER = 0x80;
export const FLOAT = 0x88;
const BRAIN_FLOAT = 0x91;
export const UNSIGNED = 0x97;
export const DECIMAL = 0x98;
export const SMALL = 0xe0;
export const STRING = 0xf0;
export const LINKED_STRING = 0xf1;
export const LARGE = 0xf2;

export const SMALL_HEADER = 4;
export const LARGE_SIZE = 14;
/** Where the fields of a linked string and of a large container are. */
export const STRING_BLOCK = 5;
export const LARGE_COUNT = 2;
export const LARGE_ROOT = 6;
export const LARGE_INDEX = 10;

/** The most that a small container holds, and a run of a large one. They bound the cost of finding and changing a member. */
export const MAX_RUN_BYTES = 1024;
export const MAX_RUN_MEMBERS = 128;

const MAX_PLACES = 9;

/** The offset after the value at `at`. */
export function skip(bytes: Uint8Array, at: number): number {
  const tag = bytes[at];
  if (tag < INTEGER) return at + (tag < SMALL_INTEGER ? tag + 1 : 1);
  if (tag < SMALL) return at + 2 + (tag & 7);
  if (tag < STRING) return at + SMALL_HEADER + (bytes[at + 2] | (bytes[at + 3] << 8));
  if (tag === STRING) return at + 5 + readInt32(bytes, at + 1);
  return at + (tag === LARGE ? LARGE_SIZE : STRING_BLOCK + 4);
}

/** The offset after `count` members. */
export function skipMembers(bytes: Uint8Array, at: number, count: number, kind: Kind): number {
  for (let left = kind === Kind.Object ? count * 2 : count; left > 0; left--) at = skip(bytes, at);
  return at;
}

/** Where the bytes of a string that is not linked begin. */
export function textStart(bytes: Uint8Array, at: number): number {
  return at + (bytes[at] === STRING ? 5 : 1);
}

/** Calls `visit` with the offset of each address among some values, and whether it is that of a run. */
export function forEachLink(
  bytes: Uint8Array,
  start: number,
  end: number,
  visit: (at: number, isRun: boolean) => void,
): void {
  for (let at = start; at < end; ) {
    const tag = bytes[at];
    if (tag === LINKED_STRING) visit(at + STRING_BLOCK, false);
    if (tag === LARGE) visit(at + LARGE_ROOT, true);
    if (tag === LARGE && bytes[at + 1] === Kind.Object) visit(at + LARGE_INDEX, false);
    at = tag >= SMALL && tag < STRING ? at + SMALL_HEADER : skip(bytes, at);
  }
}

/** Reads a signed integer that is safe. */
export function readSigned(bytes: Uint8Array, at: number, width: number): number {
  let value = (bytes[at + width - 1] << 24) >> 24;
  for (let i = width - 2; i >= 0; i--) value = value * 256 + bytes[at + i];
  return value;
}

/** Reads an element of a packed array. */
export function readPacked(bytes: Uint8Array, at: number, kind: Kind): Int64 {
  const width = widthOf(kind);
  if (kind === Kind.F64) return readFloat64(bytes, at);
  if (kind === Kind.I64) return readInt64(bytes, at);
  if (kind === Kind.U64) return narrow(BigInt.asUintN(64, BigInt(readInt64(bytes, at))));
  const signed = readSigned(bytes, at, width);
  if (kind >= Kind.F16) return fromBits(kind, signed);
  return signed < 0 && kind & 1 ? signed + 2 ** (width * 8) : signed;
}

export function writePacked(out: Bytes, kind: Kind, value: Int64): void {
  const bytes = out.reserve(8);
  const width = widthOf(kind);
  if (kind === Kind.F64) writeFloat64(bytes, out.length, value as number);
  else writeInteger(bytes, out.length, width, kind < Kind.F16 ? value : bitsOf(kind, value as number));
  out.length += width;
}

export function placesOf(tag: number): number {
  return ((tag - DECIMAL) >> 3) + 1;
}

export function readNumber(bytes: Uint8Array, at: number): Int64 {
  const tag = bytes[at];
  if (tag < INTEGER) return tag - SMALL_INTEGER;
  const width = (tag & 7) + 1;
  if (tag < FLOAT) return width < 8 ? readSigned(bytes, at + 1, width) : readInt64(bytes, at + 1);
  if (tag >= DECIMAL) {
    let scale = 1;
    for (let places = placesOf(tag); places > 0; places--) scale *= 10;
    return readSigned(bytes, at + 1, width) / scale;
  }
  if (tag === UNSIGNED || tag === BRAIN_FLOAT)
    return readPacked(bytes, at + 1, tag === UNSIGNED ? Kind.U64 : Kind.BF16);
  return readPacked(bytes, at + 1, width === 8 ? Kind.F64 : width === 4 ? Kind.F32 : Kind.F16);
}

function signedWidth(value: number): number {
  let width = 1;
  for (let limit = 128; value >= limit || value < -limit; limit *= 256) width++;
  return width;
}

function writeSigned(out: Bytes, form: number, value: number, width: number): void {
  const bytes = out.reserve(9);
  bytes[out.length] = form | (width - 1);
  writeInteger(bytes, out.length + 1, width > 4 ? 8 : width, value);
  out.length += 1 + width;
}

export function encodeInteger(out: Bytes, value: Int64): void {
  if (typeof value !== 'number') {
    out.byte(value < 2 ** 63 ? INTEGER | 7 : UNSIGNED);
    writePacked(out, Kind.I64, value);
  } else if (value >= 0 && value < NULL - SMALL_INTEGER) {
    out.byte(SMALL_INTEGER + value);
  } else {
    writeSigned(out, INTEGER, value, signedWidth(value));
  }
}

/** Most floats were written as short decimals, which are smaller than their eight bytes and print at once. */
export function encodeFloat(out: Bytes, value: number): void {
  const kind = withFloat(undefined, value);
  const size = Math.abs(value);
  for (
    let places = 0, scale = 10;
    size >= 1e-5 && places < MAX_PLACES && size * scale < 1e15;
    places++, scale *= 10
  ) {
    const digits = Math.round(value * scale);
    if (digits / scale !== value) continue;
    const width = signedWidth(digits);
    if (width > widthOf(kind)) break;
    writeSigned(out, DECIMAL + places * 8, digits, width);
    return;
  }
  out.byte(kind === Kind.BF16 ? BRAIN_FLOAT : FLOAT | (widthOf(kind) - 1));
  writePacked(out, kind, value);
}

function encodeWord(out: Bytes, value: number): void {
  writeInt32(out.reserve(4), out.length, value);
  out.length += 4;
}

/** To be followed by that many bytes. */
export function encodeStringHeader(out: Bytes, length: number): void {
  out.byte(length < SMALL_INTEGER ? length : STRING);
  if (length >= SMALL_INTEGER) encodeWord(out, length);
}

export function encodeString(out: Bytes, bytes: Uint8Array, start: number, end: number): void {
  encodeStringHeader(out, end - start);
  out.add(bytes, start, end);
}

export function encodeLinkedString(out: Bytes, length: number, block: Ref): void {
  out.byte(LINKED_STRING);
  encodeWord(out, length);
  encodeWord(out, block);
}

/** To be followed by the members. */
export function encodeSmallHeader(out: Bytes, kind: Kind, count: number, length: number): void {
  encodeWord(out, smallHeader(kind, count, length));
}

export function smallHeader(kind: Kind, count: number, length: number): number {
  return SMALL | (count === 0 && kind !== Kind.Object ? Kind.Mixed : kind) | (count << 8) | (length << 16);
}

export function encodeLarge(out: Bytes, kind: Kind, count: number, root: Ref, index: Ref): void {
  out.byte(LARGE);
  out.byte(kind);
  encodeWord(out, count);
  encodeWord(out, root);
  encodeWord(out, index);
}
