/*
 * The elements of one run of indexes, in one block. Offsets count from the slice's base index.
 *
 *     head:    | base, high: 4 | base, low: 4 | count: 4 | capacity: 4 | first offset, or -1 if sparse: 4 |
 *     dense:   | head | a slot for each offset from the first on: 8 × capacity |
 *     sparse:  | head | a slot for each element: 8 × capacity | their offsets, ascending: 2 × capacity |
 */
import {
  type Heap,
  type Int64,
  int32At,
  NO_BYTES,
  NO_VIEW,
  offsetOf,
  type Ref,
  setInt32At,
  setUint16At,
  uint16At,
} from '@russet/bytes/internals';
import { highHalf, indexFromHalves, lowHalf } from './indexes';
import { blockIn, isHole, SLOT_BYTES } from './slot';

const HEAD_BYTES = 20;
export const SPARSE = -1;

export function sliceBytes(capacity: number, first: number): number {
  return HEAD_BYTES + capacity * (first === SPARSE ? SLOT_BYTES + 2 : SLOT_BYTES);
}

/** A reused handle. A position is the number of a slot. */
export class ArraySlice {
  ref: Ref = 0;
  base: Int64 = 0;
  count = 0;
  capacity = 0;
  first = SPARSE;
  bytes = NO_BYTES;
  view = NO_VIEW;
  private start = 0;

  open(heap: Heap, ref: Ref): this {
    const view = heap.view(ref);
    const start = offsetOf(ref);
    this.ref = ref;
    this.bytes = heap.bytes(ref);
    this.view = view;
    this.start = start;
    this.base = indexFromHalves(int32At(view, start), int32At(view, start + 4));
    this.count = int32At(view, start + 8);
    this.capacity = int32At(view, start + 12);
    this.first = int32At(view, start + 16);
    return this;
  }

  /** Makes an empty slice of a zeroed block. */
  format(heap: Heap, ref: Ref, base: Int64, capacity: number, first: number): this {
    const view = heap.view(ref);
    const start = offsetOf(ref);
    setInt32At(view, start, highHalf(base));
    setInt32At(view, start + 4, lowHalf(base));
    setInt32At(view, start + 12, capacity);
    setInt32At(view, start + 16, first);
    return this.open(heap, ref);
  }

  /** Lets go of its page. */
  close(): void {
    this.ref = 0;
    this.bytes = NO_BYTES;
    this.view = NO_VIEW;
  }

  get isDense(): boolean {
    return this.first !== SPARSE;
  }

  /** The positions in use, holes included. */
  get positions(): number {
    return this.isDense ? this.capacity : this.count;
  }

  slotAt(position: number): number {
    return this.start + HEAD_BYTES + position * SLOT_BYTES;
  }

  isHoleAt(position: number): boolean {
    return isHole(this.view, this.slotAt(position));
  }

  blockAt(position: number): Ref {
    return blockIn(this.view, this.slotAt(position));
  }

  offsetAt(position: number): number {
    return this.isDense ? this.first + position : uint16At(this.view, this.offsetField(position));
  }

  /** The number of positions that lie before an offset. */
  rankOf(offset: number): number {
    if (this.isDense) return Math.max(0, Math.min(offset - this.first, this.capacity));
    let low = 0;
    for (let high = this.count; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.offsetAt(middle) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The position of an element, or -1. */
  find(offset: number): number {
    const position = this.rankOf(offset);
    const isThere = position < this.positions && this.offsetAt(position) === offset;
    return isThere && !this.isHoleAt(position) ? position : -1;
  }

  /** Counts a new element, for which there is room, and returns the position to fill. */
  admit(offset: number): number {
    const position = this.rankOf(offset);
    if (!this.isDense) {
      this.shift(position, 1);
      setUint16At(this.view, this.offsetField(position), offset);
    }
    this.recount(1);
    return position;
  }

  /** Forgets the elements from one position up to another, which are so many. */
  evict(from: number, to: number, count: number): void {
    if (this.isDense) for (let at = from; at < to; at++) setInt32At(this.view, this.slotAt(at), 0);
    else this.shift(to, -count);
    this.recount(-count);
  }

  /** Takes over the slots of another. */
  absorb(other: ArraySlice): void {
    for (let position = 0; position < other.positions; position++) {
      if (other.isHoleAt(position)) continue;
      const from = other.slotAt(position);
      const to = this.slotAt(this.admit(other.offsetAt(position)));
      setInt32At(this.view, to, int32At(other.view, from));
      setInt32At(this.view, to + 4, int32At(other.view, from + 4));
    }
  }

  setBlockAt(position: number, block: Ref): void {
    setInt32At(this.view, this.slotAt(position) + 4, block);
  }

  private offsetField(position: number): number {
    return this.slotAt(this.capacity) + position * 2;
  }

  /** Moves a sparse slice's elements from a position on. */
  private shift(from: number, by: number): void {
    const { bytes, count } = this;
    if (from === count) return;
    bytes.copyWithin(this.slotAt(from + by), this.slotAt(from), this.slotAt(count));
    bytes.copyWithin(this.offsetField(from + by), this.offsetField(from), this.offsetField(count));
  }

  private recount(change: number): void {
    this.count += change;
    setInt32At(this.view, this.start + 8, this.count);
  }
}
