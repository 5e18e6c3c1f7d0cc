import { copyBytes, type Heap, type Ref, type Slice } from '@russet/bytes/internals';
import { EdgeKind, RadixNode } from './node';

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
  private readonly node = new RadixNode();

  first(index: Rooted): number {
    this.top = -1;
    this.push(index.anchor, 0);
    return this.settle(index.heap, 1);
  }

  last(index: Rooted): number {
    this.top = -1;
    this.push(index.anchor, 0);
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
  locate(index: Rooted, key: Slice): number {
    const { bytes, end } = key;
    const { heap } = index;
    const node = this.node.open(heap, index.anchor);
    let at = key.start;
    let edge = 0;
    this.top = -1;
    this.consumed = 0;
    while (node.kind(edge) === EdgeKind.Node) {
      this.push(node.ref, edge);
      node.open(heap, node.target(edge));
      this.consumed = at - key.start;
      if (at === end) return this.stop(OWN_VALUE, node.value);
      if (node.isRun) {
        const shared = node.sharedLength(bytes, at, end);
        if (shared < node.labelLength) {
          const isAfter = at + shared < end && bytes[at + shared] > node.bytes[node.labelStart + shared];
          return this.stop(isAfter ? 1 : 0, 0);
        }
        edge = 0;
        at += shared;
      } else {
        edge = node.lowerBound(bytes[at]);
        if (edge === node.edgeCount || node.bytes[node.labelStart + edge] !== bytes[at++])
          return this.stop(edge, 0);
      }
    }
    return at === end ? this.stop(edge, node.target(edge)) : this.stop(edge + 1, 0);
  }

  keyLength({ heap }: Rooted): number {
    let length = 0;
    for (let level = 1; level <= this.top && this.edges[level] !== OWN_VALUE; level++)
      length += this.node.open(heap, this.nodes[level]).stride;
    return length;
  }

  /** Spells out the key that the cursor is at. */
  copyKey({ heap }: Rooted, target: Uint8Array): Uint8Array {
    for (let level = 1, at = 0; level <= this.top && this.edges[level] !== OWN_VALUE; level++) {
      const node = this.node.open(heap, this.nodes[level]);
      const start = node.labelStart + this.edges[level];
      at = copyBytes(node.bytes, start, start + node.stride, target, at);
    }
    return target;
  }

  key(index: Rooted): Uint8Array {
    return this.copyKey(index, new Uint8Array(this.keyLength(index)));
  }

  private stop(edge: number, value: number): number {
    this.push(this.node.ref, edge);
    return value;
  }

  private push(node: Ref, edge: number): void {
    this.nodes[++this.top] = node;
    this.edges[this.top] = edge;
  }

  /** Goes to the nearest value in one direction, starting with the top edge itself. */
  private settle(heap: Heap, step: 1 | -1): number {
    const { node, edges } = this;
    while (this.top >= 0) {
      const edge = edges[this.top];
      node.open(heap, this.nodes[this.top]);
      if (edge < OWN_VALUE || edge >= node.edgeCount) {
        if (--this.top >= 0) edges[this.top] += step;
      } else if (edge !== OWN_VALUE && node.kind(edge) === EdgeKind.Node) {
        node.open(heap, node.target(edge));
        this.push(node.ref, step > 0 ? OWN_VALUE : node.edgeCount - 1);
      } else {
        const value = edge === OWN_VALUE ? node.value : node.target(edge);
        if (value !== 0) return value;
        edges[this.top] += step;
      }
    }
    return 0;
  }
}
