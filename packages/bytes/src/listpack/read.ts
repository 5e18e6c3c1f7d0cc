// A listpack lies in `bytes` from `start`. A position is an element's offset from `start`, so it
// survives a move of the whole; -1 stands for no element.
//
//     | total bytes: u32 LE | count: u16 LE | element | element | ... | ff |

import { readInt32 } from '../byte-order';
import { INT64_TEXT_LENGTH, type Int64, writeDecimal } from '../int64';
import { NO_BYTES, Slice } from '../slice';
import {
  END,
  integerAt,
  type ListpackValue,
  sizeAt,
  sizeBefore,
  stored,
  stringHeadSize,
  stringLengthAt,
  writeHead,
} from './element';

export const LISTPACK_HEADER_SIZE = 6;
export const LISTPACK_EMPTY_SIZE = 7;

/** In the header, this count means "walk to find out". */
export const UNKNOWN_COUNT = 0xffff;

export function headerCount(bytes: Uint8Array, start: number): number {
  return bytes[start + 4] | (bytes[start + 5] << 8);
}

export function setHeaderCount(bytes: Uint8Array, start: number, count: number): void {
  const capped = Math.min(count, UNKNOWN_COUNT);
  bytes[start + 4] = capped;
  bytes[start + 5] = capped >> 8;
}

/** The size in bytes. */
export function listpackSize(bytes: Uint8Array, start: number): number {
  return readInt32(bytes, start);
}

export function listpackCount(bytes: Uint8Array, start: number): number {
  const count = headerCount(bytes, start);
  return count === UNKNOWN_COUNT ? recount(bytes, start) : count;
}

function recount(bytes: Uint8Array, start: number): number {
  let count = 0;
  for (let at = start + LISTPACK_HEADER_SIZE; bytes[at] !== END; at += sizeAt(bytes, at)) count++;
  setHeaderCount(bytes, start, count);
  return count;
}

/** The position of the end marker: inserting there appends. */
export function listpackEnd(bytes: Uint8Array, start: number): number {
  return listpackSize(bytes, start) - 1;
}

/** `position`, or -1 if the end marker is there. */
export function elementOrNone(bytes: Uint8Array, start: number, position: number): number {
  return bytes[start + position] === END ? -1 : position;
}

export function listpackFirst(bytes: Uint8Array, start: number): number {
  return elementOrNone(bytes, start, LISTPACK_HEADER_SIZE);
}

export function listpackNext(bytes: Uint8Array, start: number, position: number): number {
  return elementOrNone(bytes, start, position + sizeAt(bytes, start + position));
}

/** Also works from `listpackEnd`. */
export function listpackPrevious(bytes: Uint8Array, start: number, position: number): number {
  return position === LISTPACK_HEADER_SIZE ? -1 : position - sizeBefore(bytes, start + position);
}

/** The position `count` elements on. Unlike `listpackNext`, it stops at `listpackEnd` and is never -1. */
export function listpackSkip(bytes: Uint8Array, start: number, position: number, count: number): number {
  let at = start + position;
  for (; count > 0 && bytes[at] !== END; count--) at += sizeAt(bytes, at);
  return at - start;
}

/** The position of an index, reached from the nearer end. Negative indexes count from the last. */
export function listpackSeek(bytes: Uint8Array, start: number, index: number): number {
  const count = listpackCount(bytes, start);
  if (index < 0) index += count;
  if (index < 0 || index >= count) return -1;
  if (index <= count >> 1) return listpackSkip(bytes, start, LISTPACK_HEADER_SIZE, index);
  let at = start + listpackEnd(bytes, start);
  for (; index < count; index++) at -= sizeBefore(bytes, at);
  return at - start;
}

/** The element if it is an integer. */
export function listpackInteger(bytes: Uint8Array, start: number, position: number): Int64 | undefined {
  const at = start + position;
  return stringHeadSize(bytes[at]) === 0 ? integerAt(bytes, at) : undefined;
}

const needleHead = new Uint8Array(9);
const NO_DATA = new Slice(NO_BYTES);

/**
 * The first element equal to `needle`, among the leaders of the whole groups of `stride` (1 to 3) that start at
 * `from`, which may be -1. A value has only one encoding, so this compares bytes and decodes nothing.
 */
export function listpackFind(
  bytes: Uint8Array,
  start: number,
  from: number,
  needle: ListpackValue,
  stride: number,
): number {
  if (from < 0) return -1;
  const value = stored(needle);
  const headSize = writeHead(needleHead, 0, value);
  const data = typeof value === 'object' ? value : NO_DATA;
  const firstByte = needleHead[0];
  // Names tend to share a prefix, so the last two bytes tell them apart soonest.
  const last = (headSize + data.length - 1) | 0;
  const lastByte = data.length > 0 ? data.bytes[data.end - 1] : needleHead[last];
  const other = data.length > 1 ? last - 1 : last;
  const otherByte = data.length > 1 ? data.bytes[data.end - 2] : lastByte;
  for (let at = (start + from) | 0, head = bytes[at]; head !== END; head = bytes[at]) {
    if (
      head === firstByte &&
      ((bytes[(at + last) | 0] ^ lastByte) | (bytes[(at + other) | 0] ^ otherByte)) === 0
    ) {
      if (isNeedle(bytes, at, headSize, data)) return at - start;
    }
    // Names are nearly always short texts, whose size takes no second load.
    at = (at + ((head & 0xc0) === 0x80 ? head - 0x7e : sizeAt(bytes, at))) | 0;
    if (stride > 1) at = (at + sizeAt(bytes, at)) | 0;
    if (stride > 2) at = (at + sizeAt(bytes, at)) | 0;
  }
  return -1;
}

function isNeedle(bytes: Uint8Array, at: number, headSize: number, data: Slice): boolean {
  for (let i = 1; i < headSize; i++) if (bytes[at + i] !== needleHead[i]) return false;
  return data.matchesAt(bytes, at + headSize);
}

/** Reads elements into a slice of its own, which is valid until its next read or the listpack's next change. */
export class ListpackReader {
  /** The position after the element last read, or -1 if that was the last. */
  next = -1;
  private readonly slice = new Slice();
  private readonly digits = new Uint8Array(INT64_TEXT_LENGTH);

  /** The element as text. */
  read(bytes: Uint8Array, start: number, position: number): Slice {
    const value = this.value(bytes, start, position);
    if (typeof value === 'object') return value;
    return this.slice.point(this.digits, 0, writeDecimal(this.digits, 0, value));
  }

  /** The element as it is stored. */
  value(bytes: Uint8Array, start: number, position: number): ListpackValue {
    const at = start + position;
    this.next = listpackNext(bytes, start, position);
    const headSize = stringHeadSize(bytes[at]);
    if (headSize === 0) return integerAt(bytes, at);
    return this.slice.point(bytes, at + headSize, at + headSize + stringLengthAt(bytes, at));
  }
}
