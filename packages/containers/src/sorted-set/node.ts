import {
  float64At,
  type Heap,
  int32At,
  offsetOf,
  type Ref,
  setFloat64At,
  setInt32At,
} from '@russet/bytes/internals';
import { setLengths, valueLengthIn, valueOffsetIn } from '../dict';
import { entrySize } from '../dict/entry';

/*
 * A skiplist node is the dict entry of its member, so one heap block serves both structures.
 * The entry's tag is the previous node, and its value is the node's body:
 *
 *     | score: f64 | next on level 0: 4 | span: 4 | next on level 1: 4 | span: 4 | next on level 2: 4 | ...
 *
 * A span is the number of ranks that its link advances. On level 0 that is always 1, and is not stored.
 */

export const MAX_LEVELS = 32;

const SCORE_SIZE = 8;
const LEVEL_SIZE = 8;
const LINK_SIZE = 4;

export function bodySize(height: number): number {
  return linkOffset(height - 1) + LINK_SIZE;
}

/** Within a body. */
export function linkOffset(level: number): number {
  return SCORE_SIZE + level * LEVEL_SIZE;
}

export function spanIn(view: DataView, body: number, level: number): number {
  return level === 0 ? 1 : int32At(view, body + linkOffset(level) - LINK_SIZE);
}

/** The node before the first: it has every level and no member, and is in no dict. */
export function allocateHead(heap: Heap): Ref {
  const size = entrySize(0, bodySize(MAX_LEVELS));
  const head = heap.allocate(size);
  heap.bytes(head).fill(0, offsetOf(head), offsetOf(head) + size);
  setLengths(heap.view(head), head, 0, bodySize(MAX_LEVELS));
  return head;
}

export function heightOf(heap: Heap, node: Ref): number {
  return (valueLengthIn(heap.view(node), node) - LINK_SIZE) / LEVEL_SIZE;
}

export function scoreOf(heap: Heap, node: Ref): number {
  const view = heap.view(node);
  return float64At(view, valueOffsetIn(view, node));
}

export function setScore(heap: Heap, node: Ref, score: number): void {
  const view = heap.view(node);
  setFloat64At(view, valueOffsetIn(view, node), score);
}

export function linkOf(heap: Heap, node: Ref, level: number): Ref {
  const view = heap.view(node);
  return int32At(view, valueOffsetIn(view, node) + linkOffset(level));
}

export function spanOf(heap: Heap, node: Ref, level: number): number {
  const view = heap.view(node);
  return spanIn(view, valueOffsetIn(view, node), level);
}

export function setLink(heap: Heap, node: Ref, level: number, next: Ref, span: number): void {
  const view = heap.view(node);
  const at = valueOffsetIn(view, node) + linkOffset(level);
  setInt32At(view, at, next);
  if (level > 0) setInt32At(view, at - LINK_SIZE, span);
}

/** Not for level 0. */
export function addToSpan(heap: Heap, node: Ref, level: number, change: number): void {
  const view = heap.view(node);
  const at = valueOffsetIn(view, node) + linkOffset(level) - LINK_SIZE;
  setInt32At(view, at, int32At(view, at) + change);
}
