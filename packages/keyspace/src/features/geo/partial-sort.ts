/*
 * Bentley and McIlroy's quicksort, left unfinished beyond the part that is wanted. It is not stable, and its
 * choice of pivots decides which of two equally distant members COUNT keeps, so it is the one that Redis uses.
 */

const INSERTION_LIMIT = 7;
const NINTHER_LIMIT = 40;

/** Sorts `items` from `start` to `end` by `keys[item]`, but only as far as needed to settle those below `wanted`. */
export function sortLeading(
  items: Int32Array,
  keys: Float64Array,
  start: number,
  end: number,
  wanted: number,
): void {
  while (start < wanted && end - start >= INSERTION_LIMIT) {
    swap(items, start, choosePivot(items, keys, start, end), 1);
    const pivot = keys[items[start]];
    //     | equal | lower | not seen yet | higher | equal |
    //          lowStart  left          right   highEnd
    let lowStart = start + 1;
    let highEnd = end;
    let left = lowStart;
    for (let right = end - 1; ; swap(items, left++, right--, 1)) {
      for (; left <= right && keys[items[left]] <= pivot; left++) {
        if (keys[items[left]] === pivot) swap(items, lowStart++, left, 1);
      }
      for (; left <= right && keys[items[right]] >= pivot; right--) {
        if (keys[items[right]] === pivot) swap(items, right, --highEnd, 1);
      }
      if (left > right) break;
    }
    const lower = left - lowStart;
    const higher = highEnd - left;
    const movedUp = Math.min(lowStart - start, lower);
    const movedDown = Math.min(end - highEnd, higher);
    swap(items, start, left - movedUp, movedUp);
    swap(items, left, end - movedDown, movedDown);
    sortLeading(items, keys, start, start + lower, wanted);
    start = end - higher;
  }
  for (let i = start + 1; start < wanted && i < end; i++) {
    for (let at = i; at > start && keys[items[at - 1]] > keys[items[at]]; at--) swap(items, at - 1, at, 1);
  }
}

function choosePivot(items: Int32Array, keys: Float64Array, start: number, end: number): number {
  const length = end - start;
  const middle = start + (length >> 1);
  const last = end - 1;
  if (length === INSERTION_LIMIT) return middle;
  if (length <= NINTHER_LIMIT) return median(items, keys, start, middle, last);
  const gap = length >> 3;
  const low = median(items, keys, start, start + gap, start + 2 * gap);
  const high = median(items, keys, last - 2 * gap, last - gap, last);
  return median(items, keys, low, median(items, keys, middle - gap, middle, middle + gap), high);
}

function median(items: Int32Array, keys: Float64Array, first: number, second: number, third: number): number {
  const a = keys[items[first]];
  const b = keys[items[second]];
  const c = keys[items[third]];
  if (a < b ? b < c : b > c) return second;
  return a < b === a < c ? third : first;
}

function swap(items: Int32Array, a: number, b: number, count: number): void {
  for (let i = 0; i < count; i++) {
    const item = items[a + i];
    items[a + i] = items[b + i];
    items[b + i] = item;
  }
}
