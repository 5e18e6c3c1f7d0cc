import { allocating } from './heap/page';
import { invariant, requireWhole } from './invariant';
import { type BytesLike, copyBytes, type Growable, NO_BYTES, Slice } from './slice';

const MEGABYTE = 1024 * 1024;

export const MAX_STRING_LENGTH = 512 * MEGABYTE;

/** The room that a string gets when it outgrows what it has: double below 1 MB, and 1 MB more above. */
export function sdsCapacityFor(length: number): number {
  return length < MEGABYTE ? length * 2 : length + MEGABYTE;
}

/**
 * A simple dynamic string: binary safe, with its length known and room kept for appends.
 *
 *     | length bytes in use | free bytes |
 *     |<----------- capacity ----------->|
 */
export class Sds implements Growable {
  bytes = NO_BYTES;
  readonly start = 0;
  end = 0;

  constructor(initial?: BytesLike) {
    if (initial === undefined) return;
    const source = Slice.from(initial);
    this.reallocate(source.length, source.length);
    this.end = source.copyTo(this.bytes, 0);
  }

  get length(): number {
    return this.end;
  }

  get free(): number {
    return this.bytes.length - this.end;
  }

  /** Never gives memory back; `shrinkToFit` does. */
  resize(length: number): void {
    if (length > this.bytes.length) this.reallocate(length, sdsCapacityFor(length));
    this.end = length;
  }

  append(data: BytesLike): this {
    return this.write(this.end, data);
  }

  /** Overwrites from `offset`, filling any gap before it with zeros. */
  write(offset: number, data: BytesLike): this {
    requireWhole(offset, 'offset', 0);
    const source = Slice.from(data);
    const oldLength = this.end;
    this.resize(Math.max(oldLength, offset + source.length));
    if (offset > oldLength) this.bytes.fill(0, oldLength, offset);
    this.bytes.set(source.view(), offset);
    return this;
  }

  shrinkToFit(): void {
    this.reallocate(this.end, this.end);
  }

  /** A view that is valid until the next change. */
  view(): Uint8Array {
    return this.bytes.subarray(0, this.end);
  }

  toString(): string {
    return new Slice(this.bytes, 0, this.end).toString();
  }

  check(): void {
    invariant(this.end >= 0 && this.free >= 0, 'the length is within the capacity');
  }

  private reallocate(length: number, capacity: number): void {
    if (length > MAX_STRING_LENGTH) throw new RangeError('string exceeds maximum allowed size (512 MB)');
    const bytes = allocating(() => new Uint8Array(capacity));
    copyBytes(this.bytes, 0, this.end, bytes, 0);
    this.bytes = bytes;
  }
}
