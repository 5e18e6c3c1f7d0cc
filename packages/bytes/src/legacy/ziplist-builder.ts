import { writeBigEndian32, writeInteger } from '../byte-order';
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

function put(bytes: Uint8Array, at: number, width: number, value: Int64): number {
  writeInteger(bytes, at, width, value);
  return at + width;
}

function putInteger(bytes: Uint8Array, at: number, value: Int64): number {
  if (value >= 0 && value <= MAX_IMMEDIATE) {
    bytes[at] = IMMEDIATE_ZERO + Number(value);
    return at + 1;
  }
  let width = 0;
  for ([bytes[at], width] of INTEGER_WIDTHS) {
    const bound = 2 ** (width * 8 - 1);
    if (value >= -bound && value < bound) break;
  }
  return put(bytes, at + 1, width, value);
}

function putString(bytes: Uint8Array, at: number, text: Slice): number {
  const { length } = text;
  if (length >= 1 << 14) {
    bytes[at] = STRING_32;
    return text.copyTo(bytes, writeBigEndian32(bytes, at + 1, length));
  }
  if (length >= 1 << 6) bytes[at++] = STRING_14 | (length >> 8);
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
    at = put(bytes, at, previousSize >= LONG_SIZE ? 4 : 1, previousSize);
    const integer = parseInt64(text);
    at = integer === undefined ? putString(bytes, at, text) : putInteger(bytes, at, integer);
    count++;
  }
  const ziplist = output.bytes.slice(0, at + 1);
  ziplist[at] = END;
  put(ziplist, 0, 4, ziplist.length);
  put(ziplist, 4, 4, tail);
  put(ziplist, 8, 2, Math.min(count, UNKNOWN_COUNT));
  return ziplist;
}
