/*
 * The ziplist, which Redis used until 7.0:
 *
 *     | total bytes: u32 | offset of the last entry: u32 | count: u16 | entry ... | ff |
 *
 *     entry:  | size of the previous entry: a byte below fe, or fe and a u32 | head | data |
 *     head:   00llllll               string of up to 63 bytes
 *             01llllll llllllll      string of up to 16383 bytes
 *             80 and a BE u32        longer string
 *             fe, c0, f0, d0, e0     integer of 1, 2, 3, 4, 8 bytes
 *             f1 to fd               0 to 12, with no data
 *
 * Numbers are little-endian unless marked. Since an entry holds its neighbour's size, one change can
 * ripple through all that follow: the flaw that the listpack was made to remove.
 */

import { readInt64 } from '../byte-order';
import { INT64_TEXT_LENGTH, type Int64, writeDecimal } from '../int64';
import { NO_BYTES, Slice } from '../slice';

export const ZIPLIST_HEADER_BYTES = 10;
export const END = 0xff;
/** Opens a size that takes five bytes. */
export const LONG_SIZE = 0xfe;
export const UNKNOWN_COUNT = 0xffff;
export const STRING_14 = 0x40;
export const STRING_32 = 0x80;
export const IMMEDIATE_ZERO = 0xf1;
export const MAX_IMMEDIATE = 12;

/** The heads of integers with their data sizes, narrowest first. */
export const INTEGER_WIDTHS: ReadonlyMap<number, number> = new Map([
  [0xfe, 1],
  [0xc0, 2],
  [0xf0, 3],
  [0xd0, 4],
  [0xe0, 8],
]);

export function readUnsigned(bytes: Uint8Array, at: number, width: number): number {
  let value = 0;
  while (width-- > 0) value = value * 256 + bytes[at + width];
  return value;
}

export function readZiplistHeader({ bytes, start }: Slice) {
  return {
    totalBytes: readUnsigned(bytes, start, 4),
    tailOffset: readUnsigned(bytes, start + 4, 4),
    count: readUnsigned(bytes, start + 8, 2),
  };
}

/** Walks a valid ziplist either way. Each move says whether it arrived at an entry. */
export class ZiplistCursor {
  /** Where the entry, its head and its data start, and where it ends. */
  start = 0;
  headStart = 0;
  dataStart = 0;
  end = 0;
  previousSize = 0;
  head = 0;

  private bytes = NO_BYTES;
  private readonly digits = new Uint8Array(INT64_TEXT_LENGTH);
  private readonly text = new Slice();

  first(ziplist: Slice): boolean {
    this.bytes = ziplist.bytes;
    return this.moveTo(ziplist.start + ZIPLIST_HEADER_BYTES);
  }

  last(ziplist: Slice): boolean {
    this.bytes = ziplist.bytes;
    return this.moveTo(ziplist.start + readZiplistHeader(ziplist).tailOffset);
  }

  next(): boolean {
    return this.moveTo(this.end);
  }

  previous(): boolean {
    return this.previousSize > 0 && this.moveTo(this.start - this.previousSize);
  }

  get isInteger(): boolean {
    return this.head >= 0xc0;
  }

  integer(): Int64 {
    const { bytes, dataStart } = this;
    const width = this.end - dataStart;
    if (width === 0) return this.head - IMMEDIATE_ZERO;
    if (width === 8) return readInt64(bytes, dataStart);
    const unusedBits = 32 - width * 8;
    return (readUnsigned(bytes, dataStart, width) << unusedBits) >> unusedBits;
  }

  /** The entry's bytes, or an integer's decimal text. Valid until the next call. */
  value(): Slice {
    if (!this.isInteger) return this.text.point(this.bytes, this.dataStart, this.end);
    return this.text.point(this.digits, 0, writeDecimal(this.digits, 0, this.integer()));
  }

  private moveTo(start: number): boolean {
    const { bytes } = this;
    if (bytes[start] === END) return false;
    const isLong = bytes[start] === LONG_SIZE;
    this.start = start;
    this.previousSize = isLong ? readUnsigned(bytes, start + 1, 4) : bytes[start];
    this.headStart = start + (isLong ? 5 : 1);
    this.head = bytes[this.headStart];
    let at = this.headStart + 1;
    let length = 0;
    if (this.isInteger) {
      length = INTEGER_WIDTHS.get(this.head) ?? 0;
    } else {
      if (this.head < STRING_32) length = this.head & 0x3f;
      const extraBytes = this.head < STRING_14 ? 0 : this.head < STRING_32 ? 1 : 4;
      for (let i = 0; i < extraBytes; i++) length = length * 256 + bytes[at++];
    }
    this.dataStart = at;
    this.end = at + length;
    return true;
  }
}
