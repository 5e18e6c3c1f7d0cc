// Lists that lie outside the JavaScript heap, which a value of many elements would otherwise fill.
import { allocating, NO_BYTES, type Slice, wordAddressable } from '@russet/bytes/internals';
import { unsupported } from '../errors';

/** The most that one record may take when it is read whole, in the file or expanded. */
export const MAX_RECORD_BYTES = 2 ** 32 - 1;
/** Scratch space above this is let go once its record has passed. */
export const KEPT_BYTES = 1 << 20;

const NO_NUMBERS = new Float64Array(0);

export class NumberList {
  length = 0;
  private items = NO_NUMBERS;

  at(index: number): number {
    return this.items[index];
  }

  push(item: number): void {
    if (this.length === this.items.length) {
      const items = allocating(() => new Float64Array(Math.max(8, this.length * 2)));
      items.set(this.items);
      this.items = items;
    }
    this.items[this.length++] = item;
  }

  clear(): void {
    if (this.length * 8 > KEPT_BYTES) this.items = NO_NUMBERS;
    this.length = 0;
  }

  copyFrom({ items, length }: NumberList): void {
    this.items = length === 0 ? NO_NUMBERS : items.slice(0, length);
    this.length = length;
  }
}

/** Copies of byte strings, end to end. */
export class BytesList {
  private bytes = NO_BYTES;
  private readonly ends = new NumberList();

  get length(): number {
    return this.ends.length;
  }

  at(index: number, into: Slice): Slice {
    return into.point(this.bytes, this.startOf(index), this.ends.at(index));
  }

  push(item: Slice): void {
    const start = this.startOf(this.length);
    const end = start + item.length;
    if (end > this.bytes.length) {
      const bytes = expansionSpace(end, end * 2);
      bytes.set(this.bytes);
      this.bytes = bytes;
    }
    this.ends.push(item.copyTo(this.bytes, start));
  }

  clear(): void {
    if (this.length === 0) return;
    if (this.bytes.length > KEPT_BYTES) this.bytes = NO_BYTES;
    this.ends.clear();
  }

  copyFrom(source: BytesList): void {
    this.bytes = source.length === 0 ? NO_BYTES : source.bytes.slice(0, source.startOf(source.length));
    this.ends.copyFrom(source.ends);
  }

  private startOf(index: number): number {
    return index === 0 ? 0 : this.ends.at(index - 1);
  }
}

export function requireExpandable(length: number): void {
  if (length > MAX_RECORD_BYTES) unsupported('the value expands to over 4 GB');
}

/** At least `needed` bytes, and `wanted` if an array can have so many. */
export function expansionSpace(needed: number, wanted: number): Uint8Array<ArrayBuffer> {
  requireExpandable(needed);
  return allocating(() => wordAddressable(Math.max(needed, Math.min(wanted, MAX_RECORD_BYTES))));
}
