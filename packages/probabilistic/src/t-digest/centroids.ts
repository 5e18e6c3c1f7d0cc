import { float64At, setFloat64At } from '@russet/bytes/internals';
import { Region } from '../memory/region';

//     | mean: 8 | weight: 8 |
export const CENTROID_BYTES = 16;
const WEIGHT = 8;

/** Enough for any order of 2,000 centroids. */
const LEAST_SORT_BUDGET = 2 ** 21;

/** A list of centroids, with room to spare. */
export class Centroids extends Region {
  get room(): number {
    return this.length / CENTROID_BYTES;
  }

  mean(index: number): number {
    return float64At(this.view, this.start + index * CENTROID_BYTES);
  }

  weight(index: number): number {
    return float64At(this.view, this.start + index * CENTROID_BYTES + WEIGHT);
  }

  set(index: number, mean: number, weight: number): void {
    const { view } = this;
    const at = this.start + index * CENTROID_BYTES;
    setFloat64At(view, at, mean);
    setFloat64At(view, at + WEIGHT, weight);
  }

  /**
   * Orders the first `count` by mean. The order of equal means decides which are merged, and Redis's is that of a
   * quicksort around the middle element. That is quadratic on many equals, so past a budget a heapsort finishes the job.
   */
  sort(count: number): void {
    const { view, start } = this;
    let budget = LEAST_SORT_BUDGET + 4 * count * Math.log2(count);
    const ranges = [0, count - 1];
    while (ranges.length > 0) {
      const last = ranges.pop() as number;
      const first = ranges.pop() as number;
      const from = start + first * CENTROID_BYTES;
      const to = start + last * CENTROID_BYTES;
      budget -= last - first;
      if (budget < 0) {
        heapsort(view, from, last - first + 1);
      } else {
        swap(view, start + ((first + last) >> 1) * CENTROID_BYTES, to);
        const pivot = ((partition(view, from, to) - start) / CENTROID_BYTES) | 0;
        if (pivot - 1 > first) ranges.push(first, pivot - 1);
        if (pivot + 1 < last) ranges.push(pivot + 1, last);
      }
    }
  }
}

function swap(view: DataView, first: number, second: number): void {
  const mean = float64At(view, first);
  const weight = float64At(view, first + WEIGHT);
  setFloat64At(view, first, float64At(view, second));
  setFloat64At(view, first + WEIGHT, float64At(view, second + WEIGHT));
  setFloat64At(view, second, mean);
  setFloat64At(view, second + WEIGHT, weight);
}

/** Lomuto's, around the centroid at `to`. Gives the offset where that ends up. */
function partition(view: DataView, from: number, to: number): number {
  const pivot = float64At(view, to);
  let boundary = from;
  for (let at = from; at < to; at += CENTROID_BYTES) {
    if (float64At(view, at) >= pivot) continue;
    swap(view, boundary, at);
    boundary += CENTROID_BYTES;
  }
  swap(view, boundary, to);
  return boundary;
}

function heapsort(view: DataView, start: number, count: number): void {
  const at = (index: number) => start + index * CENTROID_BYTES;
  const sink = (parent: number, size: number) => {
    for (let child = 2 * parent + 1; child < size; parent = child, child = 2 * child + 1) {
      if (child + 1 < size && float64At(view, at(child + 1)) > float64At(view, at(child))) child++;
      if (float64At(view, at(child)) <= float64At(view, at(parent))) return;
      swap(view, at(parent), at(child));
    }
  };
  for (let i = (count >> 1) - 1; i >= 0; i--) sink(i, count);
  for (let size = count - 1; size > 0; size--) {
    swap(view, start, at(size));
    sink(0, size);
  }
}
