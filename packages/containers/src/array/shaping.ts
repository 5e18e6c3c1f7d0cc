// When a slice changes its shape. ARINFO FULL shows each capacity, so they are the ones that Redis chooses.
import type { Int64 } from '@russet/bytes';
import type { Limits } from '../context';
import { type ArraySlice, SPARSE } from './array-slice';
import type { Directory } from './directory';

const MIN_WINDOW = 8;
const FIRST_SPARSE_CAPACITY = 4;

export function powerOfTwoFrom(size: number): number {
  return size <= 1 ? 1 : 1 << (32 - Math.clz32(size - 1));
}

function windowFor(span: number): number {
  return Math.max(MIN_WINDOW, powerOfTwoFrom(span));
}

/** Gives the current slice a window from `first` that reaches `last`, pushed back if it would jut out. */
function spread(directory: Directory, first: number, last: number): void {
  const size = windowFor(last - first + 1);
  directory.reshape(size, Math.min(first, directory.sliceSize - size));
}

function makeDense(directory: Directory, slice: ArraySlice): void {
  spread(directory, slice.offsetAt(0), slice.offsetAt(slice.count - 1));
}

function addDense(directory: Directory, index: Int64): ArraySlice {
  const first = Math.min(directory.offsetOf(index), directory.sliceSize - MIN_WINDOW);
  return directory.add(directory.baseOf(index), MIN_WINDOW, first);
}

/** The slice for a new element, with room for it. */
export function sliceWithRoom(directory: Directory, index: Int64, { arraySparseKmax }: Limits): ArraySlice {
  const slice = directory.find(index);
  if (slice === undefined) {
    if (arraySparseKmax === 0) return addDense(directory, index);
    return directory.add(directory.baseOf(index), Math.min(FIRST_SPARSE_CAPACITY, arraySparseKmax), SPARSE);
  }
  if (!slice.isDense && slice.count >= arraySparseKmax) makeDense(directory, slice);
  const offset = directory.offsetOf(index);
  const { first, capacity } = slice;
  if (!slice.isDense) {
    if (slice.count === capacity) directory.reshape(Math.min(capacity * 2, arraySparseKmax), SPARSE);
  } else if (offset >= first + capacity) {
    spread(directory, first, offset);
  } else if (offset < first) {
    const size = windowFor(first + capacity - offset);
    directory.reshape(size, Math.max(0, first + capacity - size));
  }
  return slice;
}

/** A slice that a run of `count` writes from `index` would overfill becomes dense before they begin. */
export function expectRun(
  directory: Directory,
  index: Int64,
  count: number,
  { arraySparseKmax }: Limits,
): void {
  const offset = directory.offsetOf(index);
  const end = Math.min(offset + count, directory.sliceSize);
  const slice = directory.find(index);
  if (arraySparseKmax === 0 || slice?.isDense) return;
  const outside = slice === undefined ? 0 : slice.count - slice.rankOf(end) + slice.rankOf(offset);
  if (outside + end - offset <= arraySparseKmax) return;
  if (slice === undefined) addDense(directory, index);
  else makeDense(directory, slice);
}

/** After deletions from the current slice. */
export function shrink(directory: Directory, { arraySparseKmin, arraySparseKmax }: Limits): void {
  const { count, capacity, isDense } = directory.current;
  const isFew = count <= Math.min(arraySparseKmin, arraySparseKmax);
  if (count === 0) directory.remove();
  else if (isDense && isFew && capacity > MIN_WINDOW && capacity >= 4 * arraySparseKmin)
    directory.reshape(arraySparseKmin, SPARSE);
}
