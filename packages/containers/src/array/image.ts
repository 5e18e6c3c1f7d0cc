import { type Int64, Slice } from '@russet/bytes';
import type { Image, Instant } from '../instant';
import { ArrayCursor } from './cursor';
import { indexPlus } from './indexes';
import { SparseArray } from './sparse-array';

/** The elements of an array, by ascending index. */
export class ArrayImage implements Image {
  readonly size: number;
  readonly nextIndex: Int64;
  private readonly last: Int64;
  /** The elements before this have been read. */
  private from: Int64 = 0;
  /** The unread indexes that have changed since the instant, and the elements that some of them had. */
  private readonly touched: SparseArray;
  private readonly originals: SparseArray;
  private readonly live = new ArrayCursor();
  private readonly kept = new ArrayCursor();
  private readonly mark = new Slice();

  constructor(
    private readonly array: SparseArray,
    instant: Instant,
  ) {
    this.size = array.size;
    this.nextIndex = array.nextIndex;
    this.last = indexPlus(array.length, -1);
    this.touched = new SparseArray(instant.context);
    this.originals = new SparseArray(instant.context);
    array.image = instant.add(this);
  }

  /** Visits elements until `isDue` says to stop, and says whether there may be more. */
  read(visit: (index: Int64, value: Slice) => void, isDue: () => boolean): boolean {
    const { live, kept, touched, last } = this;
    if (this.from > last) return false;
    let hasLive = live.open(this.array, this.from, last).next();
    let hasKept = kept.open(this.originals, this.from, last).next();
    while (hasLive || hasKept) {
      const isKept = hasKept && !(hasLive && live.index < kept.index);
      const { index, value } = isKept ? kept : live;
      if (isKept || !touched.holds(index)) visit(index, value);
      if (hasLive && live.index === index) hasLive = live.next();
      if (isKept) hasKept = kept.next();
      this.from = indexPlus(index, 1);
      if (isDue()) return true;
    }
    return false;
  }

  /** An index is about to be written or emptied. */
  preserve(index: Int64): void {
    if (index < this.from || index > this.last || this.touched.holds(index)) return;
    const original = this.kept.read(this.array, index);
    if (original !== undefined) this.originals.put(index, original);
    this.touched.put(index, this.mark);
  }

  close(): void {
    this.array.image = undefined;
  }
}
