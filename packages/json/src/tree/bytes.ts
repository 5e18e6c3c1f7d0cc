import { allocating, copyBytes, KEPT_BYTES, NO_BYTES, Slice, wordAddressable } from '@russet/bytes/internals';
import { refuse } from '../errors';
import { MAX_BYTES } from '../limits';

const FIRST_CAPACITY = 256;

/** A growing buffer. Its users keep offsets, since the array changes. */
export class Bytes {
  bytes = NO_BYTES;
  length = 0;

  /** Returns the array, with room for `count` more bytes at `length`. */
  reserve(count: number): Uint8Array {
    return this.length + count <= this.bytes.length ? this.bytes : this.grow(this.length + count);
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  add(source: Uint8Array, start: number, end: number): void {
    this.length = copyBytes(source, start, end, this.reserve(end - start), this.length);
  }

  /** Adds one byte for each character. */
  latin1(text: string): void {
    const bytes = this.reserve(text.length);
    for (let i = 0; i < text.length; i++) bytes[this.length++] = text.charCodeAt(i);
  }

  slice(): Slice {
    return new Slice(this.bytes, 0, this.length);
  }

  /** Empties it, and lets a large array go. */
  clear(): this {
    this.length = 0;
    if (this.bytes.length > 2 * KEPT_BYTES) this.bytes = NO_BYTES;
    return this;
  }

  private grow(needed: number): Uint8Array {
    if (needed > MAX_BYTES) refuse('ERR the result is too large');
    const capacity = Math.min(MAX_BYTES, Math.max(needed, FIRST_CAPACITY, this.bytes.length * 2));
    const grown = allocating(() => wordAddressable(capacity));
    grown.set(this.bytes.subarray(0, this.length));
    this.bytes = grown;
    return grown;
  }
}
