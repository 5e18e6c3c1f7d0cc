import type { Int64, Ref, Slice } from '@russet/bytes/internals';
import type { ReadonlyDirectory, ReadonlySparseArray } from '../views';
import { ArraySlice } from './array-slice';
import { indexDistance, indexPlus } from './indexes';
import { SlotReader } from './slot';

/** Reads elements without copying them. It is valid until the array changes, and each text until the next. */
export class ArrayCursor {
  private readonly slice = new ArraySlice();
  private readonly reader = new SlotReader();
  private directory: ReadonlyDirectory | undefined = undefined;
  private to: Int64 = 0;
  private step = 1;
  private position = 0;
  /** The position that ends the walk of this slice. */
  private stop = 0;

  /** One element. It does not disturb a walk's place. */
  read({ directory }: ReadonlySparseArray, index: Int64): Slice | undefined {
    const slice = directory.find(index);
    const position = slice?.find(directory.offsetOf(index)) ?? -1;
    return position < 0 ? undefined : this.textAt(directory, slice as ArraySlice, position);
  }

  /** Moves before the elements from one index to another, both included. It walks backwards if `to` is the lower. */
  open({ directory }: ReadonlySparseArray, from: Int64, to: Int64): this {
    this.directory = directory;
    this.to = to;
    this.step = to < from ? -1 : 1;
    if (this.enter(directory.nearest(from, to < from)) && this.slice.base === directory.baseOf(from))
      this.position = this.edge(directory.offsetOf(from), this.step < 0) - this.step;
    return this;
  }

  next(): boolean {
    const { slice, step } = this;
    while (this.directory !== undefined) {
      for (let position = this.position + step; position !== this.stop; position += step) {
        if (slice.isHoleAt(position)) continue;
        this.position = position;
        return true;
      }
      const isLast = slice.base === this.directory.baseOf(this.to);
      this.enter(isLast ? 0 : this.directory.beyond(slice.base, step < 0));
    }
    return false;
  }

  get index(): Int64 {
    return indexPlus(this.slice.base, this.slice.offsetAt(this.position));
  }

  get value(): Slice {
    return this.textAt(this.directory as ReadonlyDirectory, this.slice, this.position);
  }

  private textAt({ footprint }: ReadonlyDirectory, slice: ArraySlice, position: number): Slice {
    return this.reader.read(footprint.heap, slice.bytes, slice.view, slice.slotAt(position));
  }

  /** The position that the walk meets on crossing the gap just before an offset, or just after it. */
  private edge(offset: number, isAfter: boolean): number {
    return this.slice.rankOf(isAfter ? offset + 1 : offset) - (this.step < 0 ? 1 : 0);
  }

  /** Says whether the slice is in the range. Otherwise the walk is over. */
  private enter(ref: Ref): boolean {
    const { slice, step } = this;
    const directory = this.directory as ReadonlyDirectory;
    const offset = ref === 0 ? 0 : indexDistance(slice.open(directory.footprint.heap, ref).base, this.to);
    if (ref === 0 || (step > 0 ? offset < 0 : offset >= directory.sliceSize)) {
      this.directory = undefined;
      slice.close();
      return false;
    }
    this.position = step > 0 ? -1 : slice.positions;
    this.stop = this.edge(Math.max(0, Math.min(offset, directory.sliceSize)), step > 0);
    return true;
  }
}
