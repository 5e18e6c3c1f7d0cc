import {
  type Int64,
  NO_BYTES,
  narrow,
  readBigEndian32,
  readFloat64,
  readInt64,
  type Slice,
} from '@russet/bytes/internals';
import { corrupt } from '../errors';
import { LENGTH_14, LENGTH_32, LENGTH_64 } from '../format';

/** Thrown when a record goes on past the bytes at hand. One object, so that no stack trace is taken. */
export const INCOMPLETE = new Error('the data ends in the middle of a record');

/** Reads the format's primitives from the bytes at hand. */
export class Input {
  bytes = NO_BYTES;
  at = 0;
  end = 0;
  /** After `INCOMPLETE`, the least `end` that would have got further. */
  wantedEnd = 0;

  point({ bytes, start, end }: Slice): this {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
    return this;
  }

  /** Steps over `count` bytes, and returns where they start. */
  take(count: number): number {
    const start = this.at;
    if (start + count > this.end) {
      this.wantedEnd = start + count;
      throw INCOMPLETE;
    }
    this.at = start + count;
    return start;
  }

  byte(): number {
    return this.bytes[this.take(1)];
  }

  /** A len that counts or measures something. */
  length(): number {
    return this.lengthFrom(this.byte());
  }

  lengthFrom(head: number): number {
    if (head < LENGTH_14) return head;
    const length = this.unsignedFrom(head);
    return typeof length === 'number' ? length : corrupt(`an impossible length of ${length}`);
  }

  /** A len that may use all 64 bits. */
  unsigned(): Int64 {
    return this.unsignedFrom(this.byte());
  }

  /** Eight bytes, signed: the form of a time. */
  signed(): Int64 {
    return readInt64(this.bytes, this.take(8));
  }

  double(): number {
    return readFloat64(this.bytes, this.take(8));
  }

  private unsignedFrom(head: number): Int64 {
    if (head < LENGTH_14) return head;
    if (head < LENGTH_32) return ((head & 0x3f) << 8) | this.byte();
    if (head === LENGTH_32) return this.bigEndian32();
    if (head !== LENGTH_64) corrupt(`unknown length encoding ${head}`);
    const high = this.bigEndian32();
    const low = this.bigEndian32();
    return high < 2 ** 21 ? high * 2 ** 32 + low : narrow((BigInt(high) << 32n) | BigInt(low));
  }

  private bigEndian32(): number {
    return readBigEndian32(this.bytes, this.take(4)) >>> 0;
  }
}
