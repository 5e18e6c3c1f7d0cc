import { allocating } from '@russet/bytes/internals';

export type Comparison = (a: number, b: number) => number;

const INSERTION_LIMIT = 8;

/** A stable sort. Given a comparison, the built-in one copies a typed array twice into the JavaScript heap. */
export function mergeSort(items: Int32Array, count: number, compare: Comparison): void {
  const spare = count > INSERTION_LIMIT ? allocating(() => new Int32Array(count >> 1)) : items;
  sortRange(items, spare, 0, count, compare);
}

function sortRange(
  items: Int32Array,
  spare: Int32Array,
  start: number,
  end: number,
  compare: Comparison,
): void {
  if (end - start <= INSERTION_LIMIT) {
    insertionSort(items, start, end, compare);
    return;
  }
  const half = (end - start) >> 1;
  let right = start + half;
  sortRange(items, spare, start, right, compare);
  sortRange(items, spare, right, end, compare);
  if (compare(items[right - 1], items[right]) <= 0) return;
  for (let i = 0; i < half; i++) spare[i] = items[start + i];
  for (let left = 0, at = start; left < half; at++) {
    items[at] = right < end && compare(spare[left], items[right]) > 0 ? items[right++] : spare[left++];
  }
}

function insertionSort(items: Int32Array, start: number, end: number, compare: Comparison): void {
  for (let i = start + 1; i < end; i++) {
    const item = items[i];
    let at = i;
    for (; at > start && compare(items[at - 1], item) > 0; at--) items[at] = items[at - 1];
    items[at] = item;
  }
}
