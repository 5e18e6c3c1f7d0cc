import { type Int64, parseInt64 } from '../int64';
import { Sds } from '../sds';
import { type BytesLike, Slice } from '../slice';
import {
  END,
  IMMEDIATE_ZERO,
  INTEGER_WIDTHS,
  LONG_SIZE,
  MAX_IMMEDIATE,
  STRING_14,
  STRING_32,
  UNKNOWN_COUNT,
  ZIPLIST_HEADER_BYTES,
} from './ziplist-cursor';

/** The most that an entry takes beyond the bytes of its string. */
const MAX_OVERHEAD = 14;

function writeLittleEndian(bytes: Uint8Array, at: number, value: Int64, width: number): number {
  const low = typeof value === 'number' ? value : Number(value & 0xffffffffn);
  const high = typeof value === 'number' ? Math.floor(value / 2 ** 32) : Number(value >> 32n);
  for (let i = 0; i < width; i++) bytes[at + i] = (i < 4 ? low : high) >> ((i & 3) * 8);
  return at + width;
}

function writeInteger(bytes: Uint8Array, at: number, value: Int64): number {
  if (value >= 0 && value <= MAX_IMMEDIATE) {
    bytes[at] = IMMEDIATE_ZERO + Number(value);
    return at + 1;
  }
  let width = 0;
  for ([bytes[at], width] of INTEGER_WIDTHS) {
    const bound = 2 ** (width * 8 - 1);
    if (value >= -bound && value < bound) break;
  }
  return writeLittleEndian(bytes, at + 1, value, width);
}

function writeString(bytes: Uint8Array, at: number, text: Slice): number {
  const { length } = text;
  if (length >= 1 << 14) {
    bytes.set([STRING_32, length >> 24, length >> 16, length >> 8], at);
    at += 4;
  } else if (length >= 1 << 6) {
    bytes[at++] = STRING_14 | (length >> 8);
  }
  bytes[at] = length;
  return text.copyTo(bytes, at + 1);
}

/** The bytes that Redis gets by pushing these elements onto an empty ziplist. */
export function buildZiplist(elements: Iterable<BytesLike>): Uint8Array {
  const output = new Sds(new Uint8Array(ZIPLIST_HEADER_BYTES + 1));
  let tail = ZIPLIST_HEADER_BYTES;
  let at = tail;
  let count = 0;
  for (const element of elements) {
    const text = Slice.from(element);
    output.resize(at + text.length + MAX_OVERHEAD + 1);
    const { bytes } = output;
    const previousSize = at - tail;
    tail = at;
    if (previousSize >= LONG_SIZE) bytes[at++] = LONG_SIZE;
    at = writeLittleEndian(bytes, at, previousSize, previousSize >= LONG_SIZE ? 4 : 1);
    const integer = parseInt64(text);
    at = integer === undefined ? writeString(bytes, at, text) : writeInteger(bytes, at, integer);
    count++;
  }
  const ziplist = output.bytes.slice(0, at + 1);
  ziplist[at] = END;
  writeLittleEndian(ziplist, 0, ziplist.length, 4);
  writeLittleEndian(ziplist, 4, tail, 4);
  writeLittleEndian(ziplist, 8, Math.min(count, UNKNOWN_COUNT), 2);
  return ziplist;
}
