import { spareInts } from './spare';

export type Comparison = (a: number, b: number) => number;

const INSERTION_LIMIT = 8;
/** Inserting each item among this many costs at worst about what a whole sort does. */
const FEW = 32;

/** In use only inside `mergeSort`, whose comparisons call nobody's code. */
const halves = spareInts();

const NO_PREFERENCE: Comparison = () => 0;

/**
 * A stable sort of indexes by their `keys`, and by `breakTie` where those are equal. The built-in sort would
 * call a function for each comparison, and copy a typed array twice into the JavaScript heap.
 */
export function mergeSort(
  items: Int32Array,
  count: number,
  keys: Float64Array,
  breakTie = NO_PREFERENCE,
): void {
  sortRange(items, halves.take(count >> 1), 0, count, keys, breakTie);
}

/** As `mergeSort`, but only the first `wanted` items are settled; the others may be lost. */
export function sortFirst(
  items: Int32Array,
  count: number,
  wanted: number,
  keys: Float64Array,
  breakTie = NO_PREFERENCE,
): void {
  if (wanted === 0) return;
  const kept = wanted > FEW ? count : Math.min(count, wanted);
  mergeSort(items, kept, keys, breakTie);
  for (let i = kept; i < count; i++) {
    const item = items[i];
    let at = kept;
    for (; at > 0 && isAfter(items[at - 1], item, keys, breakTie); at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

function isAfter(a: number, b: number, keys: Float64Array, breakTie: Comparison): boolean {
  return keys[a] === keys[b] ? breakTie(a, b) > 0 : keys[a] > keys[b];
}

function sortRange(
  items: Int32Array,
  spare: Int32Array,
  start: number,
  end: number,
  keys: Float64Array,
  breakTie: Comparison,
): void {
  if (end - start <= INSERTION_LIMIT) {
    for (let i = start + 1; i < end; i++) {
      const item = items[i];
      let at = i;
      for (; at > start && isAfter(items[at - 1], item, keys, breakTie); at--) items[at] = items[at - 1];
      items[at] = item;
    }
    return;
  }
  const half = (end - start) >> 1;
  let right = start + half;
  sortRange(items, spare, start, right, keys, breakTie);
  sortRange(items, spare, right, end, keys, breakTie);
  if (!isAfter(items[right - 1], items[right], keys, breakTie)) return;
  for (let i = 0; i < half; i++) spare[i] = items[start + i];
  for (let left = 0, at = start; left < half; at++) {
    items[at] =
      right < end && isAfter(spare[left], items[right], keys, breakTie) ? items[right++] : spare[left++];
  }
}
