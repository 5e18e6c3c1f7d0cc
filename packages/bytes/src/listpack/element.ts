// One element, at an absolute offset: a head, its data, and a backlen. The first row that fits is used.
//
//     0vvvvvvv                 0 to 127            10llllll            string of up to 63 bytes
//     110vvvvv vvvvvvvv        13-bit integer      1110llll llllllll   string of up to 4095 bytes
//     f1, f2, f3, f4 + data    16, 24, 32, 64 bits f0 + u32 LE         longer string
//
// The backlen is the size of head and data in 7-bit groups, made to be read from right to left:
//
//     | 0 highest group | 1 group | ... | 1 lowest group |

import { readInt16, readInt32, readInt64, writeInt32, writeInteger } from '../byte-order';
import { type Int64, parseInt64 } from '../int64';
import type { Slice } from '../slice';

/** Text that is a canonical integer is stored as that integer. */
export type ListpackValue = Slice | Int64;

const STRING_6 = 0x80;
const INT_13 = 0xc0;
const STRING_12 = 0xe0;
const STRING_32 = 0xf0;
const INT_16 = 0xf1;
const INT_24 = 0xf2;
const INT_32 = 0xf3;
export const INT_64 = 0xf4;
export const END = 0xff;

/** The size of a whole element by its first byte, or 0 where that byte does not settle it. */
export const SIZE_BY_HEAD = Uint8Array.from({ length: 256 }, (_, head) => {
  if (head < STRING_6) return 2;
  if (head < INT_13) return (head & 0x3f) + 2;
  if (head < STRING_12) return 3;
  return [4, 5, 6, 10][head - INT_16] ?? 0;
});

/** The size of a string's head, or 0 if this byte opens an integer. */
export function stringHeadSize(head: number): number {
  if ((head & 0xc0) === STRING_6) return 1;
  if ((head & 0xf0) === STRING_12) return 2;
  return head === STRING_32 ? 5 : 0;
}

export function stringLengthAt(bytes: Uint8Array, at: number): number {
  const head = bytes[at];
  if (head < INT_13) return head & 0x3f;
  return head < STRING_32 ? ((head & 0x0f) << 8) | bytes[at + 1] : readInt32(bytes, at + 1) >>> 0;
}

export function integerAt(bytes: Uint8Array, at: number): Int64 {
  const head = bytes[at];
  if (head < STRING_6) return head;
  if (head < STRING_12) return ((head << 27) | (bytes[at + 1] << 19)) >> 19;
  if (head === INT_16) return readInt16(bytes, at + 1);
  if (head === INT_24) return readInt32(bytes, at) >> 8;
  return head === INT_32 ? readInt32(bytes, at + 1) : readInt64(bytes, at + 1);
}

/** The size of head and data, which is what the backlen holds. */
export function bodySizeAt(bytes: Uint8Array, at: number): number {
  const size = SIZE_BY_HEAD[bytes[at]];
  return size !== 0 ? size - 1 : stringHeadSize(bytes[at]) + stringLengthAt(bytes, at);
}

export function sizeAt(bytes: Uint8Array, at: number): number {
  const size = SIZE_BY_HEAD[bytes[at]];
  if (size !== 0) return size;
  const body = bodySizeAt(bytes, at);
  return body + backlenSize(body);
}

/** The size of the element that ends just before `at`. */
export function sizeBefore(bytes: Uint8Array, at: number): number {
  let group = bytes[at - 1];
  let body = group & 0x7f;
  let groups = 1;
  while (group > 0x7f) {
    group = bytes[at - 1 - groups];
    body |= (group & 0x7f) << (7 * groups++);
  }
  return body + groups;
}

export function backlenSize(body: number): number {
  if (body < 1 << 7) return 1;
  if (body < 1 << 14) return 2;
  if (body < 1 << 21) return 3;
  return body < 1 << 28 ? 4 : 5;
}

/** Redis 7 took a byte more for exactly three sizes. */
export function legacyBacklenSize(body: number): number {
  return body < 1 << 7 ? 1 : backlenSize(body + 1);
}

export function writeBacklen(bytes: Uint8Array, at: number, body: number, size: number): number {
  for (let i = size - 1; i > 0; i--, body >>>= 7) bytes[at + i] = body | 0x80;
  bytes[at] = body;
  return at + size;
}

/** The form in which a value is stored. The functions below take only this form. */
export function stored(value: ListpackValue): ListpackValue {
  return typeof value === 'object' ? (parseInt64(value) ?? value) : value;
}

function integerBodySize(value: Int64): number {
  if (typeof value !== 'number' || (value | 0) !== value) return 9;
  if (value >= 0 && value < 128) return 1;
  const magnitude = value < 0 ? ~value : value;
  if (magnitude < 1 << 12) return 2;
  if (magnitude < 1 << 15) return 3;
  return magnitude < 1 << 23 ? 4 : 5;
}

export function storedSize(value: ListpackValue): number {
  if (typeof value !== 'object') return integerBodySize(value) + 1;
  const { length } = value;
  if (length < 64) return length + 2;
  const body = length + (length < 4096 ? 2 : 5);
  return body + backlenSize(body);
}

/** Writes all but a string's data and the backlen, and returns the offset after it. */
export function writeHead(bytes: Uint8Array, at: number, value: ListpackValue): number {
  return typeof value === 'object'
    ? writeStringHead(bytes, at, value.length)
    : writeIntegerBody(bytes, at, value);
}

function writeStringHead(bytes: Uint8Array, at: number, length: number): number {
  if (length < 64) {
    bytes[at] = STRING_6 | length;
    return at + 1;
  }
  if (length < 4096) {
    bytes[at] = STRING_12 | (length >> 8);
    bytes[at + 1] = length;
    return at + 2;
  }
  bytes[at] = STRING_32;
  writeInt32(bytes, at + 1, length);
  return at + 5;
}

function writeIntegerBody(bytes: Uint8Array, at: number, value: Int64): number {
  const size = integerBodySize(value);
  if (size === 1) {
    bytes[at] = value as number;
  } else if (size === 2) {
    bytes[at] = INT_13 | (((value as number) >> 8) & 0x1f);
    bytes[at + 1] = value as number;
  } else {
    bytes[at] = size === 9 ? INT_64 : INT_16 + size - 3;
    writeInteger(bytes, at + 1, size - 1, value);
  }
  return at + size;
}

/** Writes head and data, and returns the offset after them. */
export function writeBody(bytes: Uint8Array, at: number, value: ListpackValue): number {
  const end = writeHead(bytes, at, value);
  return typeof value === 'object' ? value.copyTo(bytes, end) : end;
}

/** Returns the offset after the element. */
export function writeStored(bytes: Uint8Array, at: number, value: ListpackValue): number {
  const end = writeBody(bytes, at, value);
  return writeBacklen(bytes, end, end - at, backlenSize(end - at));
}
