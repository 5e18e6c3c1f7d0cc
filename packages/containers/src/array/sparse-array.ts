import { type BytesLike, type Int64, invariant, requireWhole, Slice, scratch } from '@russet/bytes/internals';
import { type Cell, Encoding, type LargeValue, type ValueType } from '../cell';
import { Context, type ContextOptions } from '../context';
import { Footprint } from '../stream/footprint';
import type { ReadonlySparseArray } from '../views';
import type { ArraySlice } from './array-slice';
import { ArrayCursor } from './cursor';
import { describeArray, type SparseArrayDescription } from './describe';
import { Directory } from './directory';
import type { ArrayImage } from './image';
import { indexDistance, indexModulo, indexPlus, MAX_ARRAY_INDEX, requireIndex } from './indexes';
import { expectRun, powerOfTwoFrom, shrink, sliceWithRoom } from './shaping';
import { blockFor, fillSlot } from './slot';

/** What the JavaScript objects of an array take in V8. */
const ARRAY_OBJECT_BYTES = 352;

const reader = scratch(() => new ArrayCursor());

/** Texts at indexes from 0 to 2^64 - 2, where the gaps cost nothing. What its methods return are copies. */
export class SparseArray implements LargeValue {
  /** The number of elements. */
  size = 0;
  /** One more than the highest index in use. */
  length: Int64 = 0;
  /** Where `insert` and `ring` write next. */
  nextIndex: Int64 = 0;
  readonly directory: Directory;
  image: ArrayImage | undefined = undefined;
  private readonly context: Context;

  constructor(context?: Context | ContextOptions) {
    this.context = Context.from(context);
    const { heap, limits } = this.context;
    const { arraySliceSize: size } = limits;
    if (size < 256 || size > 65536 || size !== powerOfTwoFrom(size))
      throw new RangeError(`arraySliceSize must be a power of two from 256 to 65536, not ${size}`);
    this.directory = new Directory(new Footprint(heap), size);
    this.directory.footprint.account(ARRAY_OBJECT_BYTES);
  }

  get(index: Int64): Uint8Array | undefined {
    return reader.read(this, requireIndex(index))?.toBytes();
  }

  has(index: Int64): boolean {
    return this.holds(requireIndex(index));
  }

  /** Writes values at an index and those after it, and returns how many of them were empty. */
  set(index: Int64, ...values: BytesLike[]): number {
    if (indexPlus(requireIndex(index), values.length - 1) > MAX_ARRAY_INDEX)
      throw new RangeError('The values would go past the highest index');
    return this.putRun(requireIndex(index), values.map(Slice.from), 0);
  }

  /** Writes values from `nextIndex` on, and returns the index of the last. */
  insert(value: BytesLike, ...more: BytesLike[]): Int64 {
    this.set(this.nextIndex, value, ...more);
    this.nextIndex = indexPlus(requireIndex(this.nextIndex), 1 + more.length);
    return indexPlus(this.nextIndex, -1);
  }

  /** As `insert`, but goes round the indexes below `size`. Another size than before keeps the latest elements that fit. */
  ring(size: number, value: BytesLike, ...more: BytesLike[]): Int64 {
    if (requireIndex(size) === 0) throw new RangeError('A ring needs a size from 1');
    this.nextIndex = requireIndex(this.nextIndex, MAX_ARRAY_INDEX + 1n);
    return this.putInRing(size, [value, ...more].map(Slice.from), 0);
  }

  /** Empties an index, or all from one to another, and returns how many held something. */
  delete(from: Int64, to = from): number {
    return this.cut(requireIndex(from), requireIndex(to));
  }

  /** The elements from one index to another, both included; in descending order if `to` is the lower. */
  *entries(from: Int64 = 0, to: Int64 = MAX_ARRAY_INDEX): Generator<[index: Int64, value: Uint8Array]> {
    const cursor = new ArrayCursor();
    const last = requireIndex(to);
    // It seeks afresh at each step, so the array may change meanwhile.
    for (let at = requireIndex(from); cursor.open(this, at, last).next(); ) {
      const { index, value } = cursor;
      yield [index, value.toBytes()];
      if (index === last) return;
      at = indexPlus(index, last < index ? -1 : 1);
    }
  }

  [Symbol.iterator](): Generator<[index: Int64, value: Uint8Array]> {
    return this.entries();
  }

  /** The slices that hold `count` elements, from the one at rank `from` on. */
  describe(from = 0, count = 100): SparseArrayDescription {
    return describeArray(this, requireWhole(from, 'from', 0), requireWhole(count, 'count', 0));
  }

  holds(index: Int64): boolean {
    return (this.directory.find(index)?.find(this.directory.offsetOf(index)) ?? -1) >= 0;
  }

  /** The text must not lie in this array. */
  put(index: Int64, text: Slice): void {
    const { directory } = this;
    const offset = directory.offsetOf(index);
    this.image?.preserve(index);
    const block = blockFor(directory.footprint, text);
    let position = directory.find(index)?.find(offset) ?? -1;
    const slice = directory.current;
    if (position >= 0) {
      this.freeTextAt(slice, position);
    } else {
      position = sliceWithRoom(directory, index, this.context.limits).admit(offset);
      this.size++;
      if (index >= this.length) this.length = indexPlus(index, 1);
    }
    fillSlot(slice.bytes, slice.view, slice.slotAt(position), text, block);
  }

  /** Writes `texts` from `start` on, and returns how many are new. */
  putRun(index: Int64, texts: Slice[], start: number): number {
    const { directory, size } = this;
    for (let i = start; i < texts.length; i++, index = indexPlus(index, 1)) {
      if (texts.length - start > 1 && (i === start || directory.offsetOf(index) === 0))
        expectRun(directory, index, texts.length - i, this.context.limits);
      this.put(index, texts[i]);
    }
    return this.size - size;
  }

  /** Writes `texts` from `start` on, and returns the index of the last. */
  putInRing(size: Int64, texts: Slice[], start: number): Int64 {
    const hasWrapped = this.nextIndex > 0 && this.nextIndex < this.length;
    if (size < this.length || (size > this.length && hasWrapped)) this.unwind(size);
    let index: Int64 = 0;
    for (let i = start; i < texts.length; i++) {
      index = indexModulo(this.nextIndex, size);
      this.put(index, texts[i]);
      this.nextIndex = indexPlus(index, 1);
    }
    return index;
  }

  /** Empties the indexes between two, in either order, in a time that depends on the slices there. */
  cut(one: Int64, another: Int64): number {
    const { directory, size } = this;
    const from = one < another ? one : another;
    const to = one < another ? another : one;
    const slice = directory.current;
    for (let ref = directory.nearest(from, false); ref !== 0; ) {
      const { base } = slice.open(this.context.heap, ref);
      if (base > to) break;
      const reach = indexDistance(base, to) + 1;
      this.clear(slice, from > base ? directory.offsetOf(from) : 0, Math.min(reach, directory.sliceSize));
      ref = reach > directory.sliceSize ? directory.beyond(base, false) : 0;
    }
    if (this.size < size && indexPlus(to, 1) >= this.length) {
      const below = reader.open(this, from, 0);
      this.length = below.next() ? indexPlus(below.index, 1) : 0;
    }
    return size - this.size;
  }

  memoryUsage(): number {
    return this.directory.footprint.bytes;
  }

  clone(): SparseArray {
    const copy = new SparseArray(this.context.forNewValue());
    const cursor = new ArrayCursor();
    const { directory } = copy;
    directory.sliceSize = this.directory.sliceSize;
    directory.tableCapacity = this.directory.tableCapacity;
    try {
      for (const { base, capacity, first } of this.directory) {
        directory.add(base, capacity, first);
        for (cursor.open(this, base, indexPlus(base, directory.sliceSize - 1)); cursor.next(); )
          copy.fill(cursor.index, cursor.value);
      }
    } catch (error) {
      copy.release(Number.POSITIVE_INFINITY);
      throw error;
    }
    copy.size = this.size;
    copy.length = this.length;
    copy.nextIndex = this.nextIndex;
    return copy;
  }

  release(budget: number): boolean {
    const { directory } = this;
    for (let ref = directory.nearest(0, false); ref !== 0; ref = directory.nearest(0, false)) {
      if (budget <= 0) return false;
      const slice = directory.current.open(this.context.heap, ref);
      for (let position = 0; position < slice.positions; position++) this.freeTextAt(slice, position);
      budget -= slice.positions;
      directory.remove();
    }
    directory.free();
    directory.footprint.account(-ARRAY_OBJECT_BYTES);
    return true;
  }

  compact(budget: number): boolean {
    return this.directory.compact(Math.ceil((budget * (this.directory.size + 1)) / (this.size + 1)));
  }

  check(): void {
    const { directory } = this;
    directory.check();
    let size = 0;
    let length: Int64 = 0;
    for (const slice of directory) {
      let count = 0;
      for (let position = 0; position < slice.positions; position++) {
        const offset = slice.offsetAt(position);
        invariant(offset < directory.sliceSize, 'a slot is within its slice');
        if (slice.isHoleAt(position)) continue;
        invariant(indexPlus(slice.base, offset) >= length, 'indexes ascend');
        length = indexPlus(slice.base, offset + 1);
        count++;
      }
      invariant(count > 0 && count === slice.count && count <= slice.capacity, 'a slice counts its elements');
      size += count;
    }
    invariant(
      size === this.size && length === this.length,
      'the size and the length are those of the slices',
    );
  }

  /** Adds an element to the current slice, which has room for it. */
  private fill(index: Int64, text: Slice): void {
    const { directory } = this;
    const slice = directory.current;
    const block = blockFor(directory.footprint, text);
    fillSlot(slice.bytes, slice.view, slice.slotAt(slice.admit(directory.offsetOf(index))), text, block);
  }

  private freeTextAt(slice: ArraySlice, position: number): void {
    const block = slice.blockAt(position);
    if (block !== 0) this.directory.footprint.free(block);
  }

  /** Empties the current slice from one offset up to another. */
  private clear(slice: ArraySlice, fromOffset: number, toOffset: number): void {
    const from = slice.rankOf(fromOffset);
    const to = slice.rankOf(toOffset);
    let count = 0;
    // All copies come first, since making one can run out of memory.
    for (let position = from; this.image !== undefined && position < to; position++)
      if (!slice.isHoleAt(position)) this.image.preserve(indexPlus(slice.base, slice.offsetAt(position)));
    for (let position = from; position < to; position++) {
      if (!slice.isHoleAt(position)) count++;
      this.freeTextAt(slice, position);
    }
    slice.evict(from, to, count);
    this.size -= count;
    shrink(this.directory, this.context.limits);
  }

  /** Keeps the latest elements, up to `most` and back to the first hole, and lays them from index 0 on, oldest first. */
  private unwind(most: Int64): void {
    const { length, directory } = this;
    const kept = new SparseArray(this.context);
    const cursor = new ArrayCursor();
    try {
      let index = indexModulo(indexPlus(this.nextIndex || length, -1), length);
      for (
        ;
        kept.size < most && kept.size < length && this.holds(index);
        index = indexPlus(index || length, -1)
      )
        kept.put(kept.size, cursor.read(this, index) as Slice);
      this.cut(0, MAX_ARRAY_INDEX);
      directory.sliceSize = kept.directory.sliceSize;
      directory.tableCapacity = 0;
      for (cursor.open(kept, kept.size, 0); cursor.next(); ) this.put(this.size, cursor.value);
      this.nextIndex = this.size;
    } finally {
      kept.release(Number.POSITIVE_INFINITY);
    }
  }
}

/** An array is always an object, so all that its cell needs is a way to it. */
class ArrayCell {
  constructor(private readonly cell: Cell) {}

  get array(): SparseArray {
    return this.cell.object as SparseArray;
  }
}

export const ARRAY: ValueType<ArrayCell, { readonly array: ReadonlySparseArray }> = {
  name: 'array',
  initialise: (cell) => cell.holdObject(Encoding.Array, new SparseArray(cell.context)),
  wrap: (cell) => new ArrayCell(cell),
};
