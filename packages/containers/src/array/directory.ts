import {
  blockSizeFor,
  type Int64,
  invariant,
  type Ref,
  Slice,
  scratch,
  writeBigEndian32,
} from '@russet/bytes/internals';
import type { Footprint } from '../stream/footprint';
import { RadixCursor } from '../stream/radix/cursor';
import { RadixIndex } from '../stream/radix/radix-index';
import { ArraySlice, sliceBytes } from './array-slice';
import { highHalf, indexDistance, indexPlus, lowHalf, MAX_ARRAY_INDEX } from './indexes';

/** The slices that one of Redis's tables holds. Beyond the first table, its directory has two levels. */
const TABLE_SLICES = 2048;
const FIRST_TABLES = 4;

const key = new Slice(new Uint8Array(8));
const path = scratch(() => new RadixCursor());
const other = scratch(() => new ArraySlice());

function keyOf(index: Int64): Slice {
  writeBigEndian32(key.bytes, writeBigEndian32(key.bytes, 0, highHalf(index)), lowHalf(index));
  return key;
}

function zeroed(footprint: Footprint, size: number): Ref {
  const ref = footprint.heap.allocateZeroed(size);
  footprint.bytes += blockSizeFor(size);
  return ref;
}

/** The slices of an array, in a radix tree by their base index. */
export class Directory {
  /** The slice that was last found or made. Only this handle changes slices. */
  readonly current = new ArraySlice();
  /** What Redis's directory would have, for ARINFO. Both are 0 while one table would do. */
  tables = 0;
  tableCapacity = 0;
  private readonly index: RadixIndex;

  constructor(
    readonly footprint: Footprint,
    /** A power of two. It may change while there is no slice. */
    public sliceSize: number,
  ) {
    this.index = new RadixIndex(footprint);
  }

  get size(): number {
    return this.index.size;
  }

  offsetOf(index: Int64): number {
    return lowHalf(index) & (this.sliceSize - 1);
  }

  baseOf(index: Int64): Int64 {
    return indexPlus(index, -this.offsetOf(index));
  }

  find(index: Int64): ArraySlice | undefined {
    const { current } = this;
    const base = this.baseOf(index);
    if (current.ref !== 0 && current.base === base) return current;
    const ref = this.index.get(keyOf(base));
    return ref === 0 ? undefined : current.open(this.footprint.heap, ref);
  }

  /** The slice for an index, or else the next one in a direction; 0 if there is none. */
  nearest(index: Int64, backwards: boolean): Ref {
    const { current } = this;
    const base = this.baseOf(index);
    if (current.ref !== 0 && current.base === base) return current.ref;
    return backwards ? path.floor(this.index, keyOf(base)) : path.ceiling(this.index, keyOf(base));
  }

  /** The next slice past the one at `base`, or 0. */
  beyond(base: Int64, backwards: boolean): Ref {
    const index = indexPlus(base, backwards ? -1 : this.sliceSize);
    return index < 0 || index > MAX_ARRAY_INDEX ? 0 : this.nearest(index, backwards);
  }

  add(base: Int64, capacity: number, first: number): ArraySlice {
    const ref = zeroed(this.footprint, sliceBytes(capacity, first));
    if (this.tableCapacity === 0 && base >= TABLE_SLICES * this.sliceSize) {
      this.tableCapacity = FIRST_TABLES;
      this.tables = Math.min(this.size, 1);
    }
    if (this.lacksTable(base) && ++this.tables > this.tableCapacity) this.tableCapacity *= 2;
    this.index.add(keyOf(base), ref);
    return this.current.format(this.footprint.heap, ref, base, capacity, first);
  }

  /** Moves the current slice's elements to a block of another shape. */
  reshape(capacity: number, first: number): void {
    const { current, footprint } = this;
    const ref = zeroed(footprint, sliceBytes(capacity, first));
    other.open(footprint.heap, current.ref);
    current.format(footprint.heap, ref, other.base, capacity, first).absorb(other);
    footprint.free(other.ref);
    this.index.set(keyOf(current.base), ref);
  }

  /** Removes the current slice, whose texts have been freed. */
  remove(): void {
    const { ref, base } = this.current;
    this.current.close();
    this.index.delete(keyOf(base));
    this.footprint.free(ref);
    if (this.lacksTable(base)) this.tables--;
  }

  /** As `RadixIndex.compact`, with the slices and their texts. */
  compact(budget: number): boolean {
    const { footprint } = this;
    this.current.close();
    return this.index.compact(budget, (ref) => {
      const slice = other.open(footprint.heap, footprint.relocate(ref));
      for (let position = 0; position < slice.positions; position++) {
        const block = slice.blockAt(position);
        if (block !== 0) slice.setBlockAt(position, footprint.relocate(block));
      }
      return slice.ref;
    });
  }

  /** Once no slice is left. */
  free(): void {
    this.index.free();
  }

  /** Each slice in order, through one handle. */
  *[Symbol.iterator](): Generator<ArraySlice> {
    const slice = new ArraySlice();
    for (let ref = this.index.first(); ref !== 0; ref = this.beyond(slice.base, false))
      yield slice.open(this.footprint.heap, ref);
  }

  check(): void {
    this.index.check();
    const tables = new Set<Int64>();
    for (const { base, ref } of this) {
      invariant(
        this.offsetOf(base) === 0 && this.index.get(keyOf(base)) === ref,
        'a slice is under its base',
      );
      tables.add(this.tableOf(base));
    }
    const isFlat = this.tables === 0 && [...tables].every((table) => table === 0);
    invariant(this.tableCapacity === 0 ? isFlat : this.tables === tables.size, 'the tables are counted');
  }

  private tableOf(base: Int64): Int64 {
    return indexPlus(base, -(lowHalf(base) & (TABLE_SLICES * this.sliceSize - 1)));
  }

  /** Whether tables are counted, and no slice is in that of `base`. */
  private lacksTable(base: Int64): boolean {
    if (this.tableCapacity === 0) return false;
    const table = this.tableOf(base);
    const ref = this.nearest(table, false);
    return (
      ref === 0 ||
      indexDistance(table, other.open(this.footprint.heap, ref).base) >= TABLE_SLICES * this.sliceSize
    );
  }
}
