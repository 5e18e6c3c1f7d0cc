import type { Int64 } from '@russet/bytes';
import { ArrayCursor } from './cursor';
import { indexPlus } from './indexes';
import { formIn, type SlotForm } from './slot';
import type { SparseArray } from './sparse-array';

export interface ArraySliceDescription {
  /** The index that its offsets count from. */
  base: Int64;
  /** The elements before it. */
  rank: number;
  count: number;
  /** Its slots. */
  capacity: number;
  /** The index of a dense slice's first slot; undefined if it is sparse. */
  windowStart: Int64 | undefined;
  /** Those on the page. */
  elements: { rank: number; index: Int64; value: Uint8Array; form: SlotForm }[];
}

export interface SparseArrayDescription {
  size: number;
  length: Int64;
  nextIndex: Int64;
  sliceSize: number;
  sliceCount: number;
  /** Those that hold the page. */
  slices: ArraySliceDescription[];
}

export function describeArray(array: SparseArray, from: number, count: number): SparseArrayDescription {
  const { size, length, nextIndex, directory } = array;
  const slices: ArraySliceDescription[] = [];
  const cursor = new ArrayCursor();
  let rank = 0;
  for (const slice of directory) {
    if (rank >= from + count) break;
    if (rank + slice.count <= from) {
      rank += slice.count;
      continue;
    }
    const { base, capacity } = slice;
    const first = rank;
    const elements: ArraySliceDescription['elements'] = [];
    for (let position = 0; position < slice.positions && rank < from + count; position++) {
      if (slice.isHoleAt(position) || rank++ < from) continue;
      const index = indexPlus(base, slice.offsetAt(position));
      const value = cursor.read(array, index)?.toBytes() as Uint8Array;
      elements.push({ rank: rank - 1, index, value, form: formIn(slice.view, slice.slotAt(position)) });
    }
    const windowStart = slice.isDense ? indexPlus(base, slice.first) : undefined;
    slices.push({ base, rank: first, count: slice.count, capacity, windowStart, elements });
  }
  return { size, length, nextIndex, sliceSize: directory.sliceSize, sliceCount: directory.size, slices };
}
