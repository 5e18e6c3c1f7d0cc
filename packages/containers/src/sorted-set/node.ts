import {
  float64At,
  type Heap,
  int32At,
  offsetOf,
  type Ref,
  setFloat64At,
  setInt32At,
} from '@russet/bytes/internals';
import { HASHED_HEADER, keyOffsetOf } from '../dict/entry';

/*
 * A skiplist node is the bare dict entry of its member, so one heap block serves both structures.
 * The links come before the member, where a search finds them without knowing its length:
 *
 *     | dict: 10 | previous: 4 | score: f64 | next on level 0: 4 | span: 4 | next on level 1: 4 | ... | member |
 *
 * A span is the number of ranks that its link advances. On level 0 that is always 1, and is not stored.
 */

/** As many as 32 random bits can give, and enough for the 2^32 nodes that no heap has room for. */
export const MAX_LEVELS = 17;

const PREVIOUS = HASHED_HEADER;
export const SCORE = PREVIOUS + 4;
const FIRST_LINK = SCORE + 8;
const LINK_SIZE = 4;

/** What a node has between the dict's fields and its member. */
export function bodySize(height: number): number {
  return linkOffset(height - 1) + LINK_SIZE - HASHED_HEADER;
}

export function linkOffset(level: number): number {
  // The mask tells the compiler that no sum with this can overflow.
  return FIRST_LINK + ((level & 31) << 3);
}

/** For the link that lies at `link` in `view`. */
export function spanBefore(view: DataView, link: number, level: number): number {
  return level === 0 ? 1 : int32At(view, link - LINK_SIZE);
}

export function heightOf(heap: Heap, node: Ref): number {
  // Rounding down drops the 4 bytes of a long member's length.
  return ((keyOffsetOf(heap, node) - FIRST_LINK - LINK_SIZE) >> 3) + 1;
}

export function previousOf(heap: Heap, node: Ref): Ref {
  return int32At(heap.view(node), offsetOf(node) + PREVIOUS);
}

export function setPrevious(heap: Heap, node: Ref, previous: Ref): void {
  setInt32At(heap.view(node), offsetOf(node) + PREVIOUS, previous);
}

export function scoreOf(heap: Heap, node: Ref): number {
  return float64At(heap.view(node), offsetOf(node) + SCORE);
}

export function setScore(heap: Heap, node: Ref, score: number): void {
  setFloat64At(heap.view(node), offsetOf(node) + SCORE, score);
}

export function linkOf(heap: Heap, node: Ref, level: number): Ref {
  return int32At(heap.view(node), offsetOf(node) + linkOffset(level));
}

export function spanOf(heap: Heap, node: Ref, level: number): number {
  return spanBefore(heap.view(node), offsetOf(node) + linkOffset(level), level);
}

export function setLink(heap: Heap, node: Ref, level: number, next: Ref, span: number): void {
  const view = heap.view(node);
  const at = offsetOf(node) + linkOffset(level);
  setInt32At(view, at, next);
  if (level > 0) setInt32At(view, at - LINK_SIZE, span);
}

/** Not for level 0. */
export function addToSpan(heap: Heap, node: Ref, level: number, change: number): void {
  const view = heap.view(node);
  const at = offsetOf(node) + linkOffset(level) - LINK_SIZE;
  setInt32At(view, at, int32At(view, at) + change);
}
