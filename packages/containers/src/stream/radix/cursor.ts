import { type Heap, int32At, offsetOf, type Ref, type Slice } from '@russet/bytes/internals';
import {
  byteAt,
  EdgeKind,
  edgeCountOf,
  FIRST_EDGE,
  labelAt,
  lowerBound,
  sharedLength,
  strideOf,
} from './node';

/** In a path, the place of a node's own value, which sorts before its edges. */
export const OWN_VALUE = -1;

interface Rooted {
  readonly heap: Heap;
  readonly anchor: Ref;
}

/**
 * A place in a radix index, as the path that leads to it. Seeks and steps return the value that they
 * arrive at, or 0. Once a key has been added or removed, seek again.
 */
export class RadixCursor {
  /** The nodes from the anchor down to `top`, and the edge taken from each. */
  readonly nodes: Ref[] = [];
  readonly edges: number[] = [];
  top = -1;
  /** After `locate`: how many bytes of the key lead to the top node. */
  consumed = 0;

  first(index: Rooted): number {
    this.endAt(0, index.anchor, 0);
    return this.settle(index.heap, 1);
  }

  last(index: Rooted): number {
    this.endAt(0, index.anchor, 0);
    return this.settle(index.heap, -1);
  }

  /** The least key that is not below `key`. */
  ceiling(index: Rooted, key: Slice): number {
    return this.locate(index, key) || this.settle(index.heap, 1);
  }

  /** The greatest key that is not above `key`. */
  floor(index: Rooted, key: Slice): number {
    return this.locate(index, key) || this.previous(index);
  }

  next(index: Rooted): number {
    if (this.top >= 0) this.edges[this.top]++;
    return this.settle(index.heap, 1);
  }

  previous(index: Rooted): number {
    if (this.top >= 0) this.edges[this.top]--;
    return this.settle(index.heap, -1);
  }

  /** Follows `key` as far as it goes. If it is missing, the top edge is the first that sorts after it. */
  locate({ heap, anchor }: Rooted, { bytes, start: keyStart, end }: Slice): number {
    let ref = anchor;
    let view = heap.view(ref);
    let link = offsetOf(ref) + FIRST_EDGE;
    let at = keyStart;
    let edge = 0;
    let top = 0;
    this.consumed = 0;
    while (byteAt(view, link) === EdgeKind.Node) {
      this.endAt(top++, ref, edge);
      ref = int32At(view, link + 1);
      view = heap.view(ref);
      const start = offsetOf(ref);
      const edgeCount = edgeCountOf(view, start);
      this.consumed = at - keyStart;
      if (at === end) {
        this.endAt(top, ref, OWN_VALUE);
        return int32At(view, start);
      }
      if (edgeCount === 1) {
        const shared = sharedLength(view, start, bytes, at, end);
        link = start + FIRST_EDGE + shared;
        at += shared;
        edge = 0;
        if (shared < strideOf(view, start))
          return this.miss(top, ref, at < end && bytes[at] > byteAt(view, link) ? 1 : 0);
      } else {
        edge = lowerBound(view, start, edgeCount, bytes[at]);
        link = labelAt(start, edge) + 1;
        if (edge === edgeCount || byteAt(view, link - 1) !== bytes[at++]) return this.miss(top, ref, edge);
      }
    }
    if (at < end) return this.miss(top, ref, edge + 1);
    this.endAt(top, ref, edge);
    return int32At(view, link + 1);
  }

  keyLength({ heap }: Rooted): number {
    let length = 0;
    for (let level = 1; level <= this.top && this.edges[level] !== OWN_VALUE; level++)
      length += strideOf(heap.view(this.nodes[level]), offsetOf(this.nodes[level]));
    return length;
  }

  /** Spells out the key that the cursor is at. */
  copyKey({ heap }: Rooted, target: Uint8Array): Uint8Array {
    for (let level = 1, at = 0; level <= this.top && this.edges[level] !== OWN_VALUE; level++) {
      const view = heap.view(this.nodes[level]);
      const start = offsetOf(this.nodes[level]);
      let label = labelAt(start, this.edges[level]);
      for (const end = label + strideOf(view, start); label < end; ) target[at++] = byteAt(view, label++);
    }
    return target;
  }

  key(index: Rooted): Uint8Array {
    return this.copyKey(index, new Uint8Array(this.keyLength(index)));
  }

  private endAt(top: number, node: Ref, edge: number): void {
    this.top = top;
    this.nodes[top] = node;
    this.edges[top] = edge;
  }

  private miss(top: number, node: Ref, edge: number): 0 {
    this.endAt(top, node, edge);
    return 0;
  }

  /** Goes to the nearest value in one direction, starting with the top edge itself. */
  private settle(heap: Heap, step: 1 | -1): number {
    const { nodes, edges } = this;
    while (this.top >= 0) {
      const { top } = this;
      const edge = edges[top];
      const view = heap.view(nodes[top]);
      const start = offsetOf(nodes[top]);
      if (edge < OWN_VALUE || edge >= edgeCountOf(view, start)) {
        if (--this.top >= 0) edges[this.top] += step;
        continue;
      }
      const link = labelAt(start, edge) + strideOf(view, start);
      const target = int32At(view, edge === OWN_VALUE ? start : link + 1);
      if (edge !== OWN_VALUE && byteAt(view, link) === EdgeKind.Node)
        this.endAt(
          top + 1,
          target,
          step > 0 ? OWN_VALUE : edgeCountOf(heap.view(target), offsetOf(target)) - 1,
        );
      else if (target !== 0) return target;
      else edges[top] += step;
    }
    return 0;
  }
}
