import {
  copyBytes,
  dataViewOf,
  int32At,
  offsetOf,
  type Ref,
  Slice,
  scratch,
  wordsOf,
} from '@russet/bytes/internals';
import type { Footprint } from '../footprint';
import { EdgeKind, nodeSize, RadixNode } from './node';
import type { RadixIndex } from './radix-index';

const node = scratch(() => new RadixNode());

// A waiting edge is | depth | byte | kind | target |.
const BYTE = 1;
const KIND = 2;
const TARGET = 3;
const COLUMNS = 4;

/**
 * Builds an empty index from the leaves up, out of ascending keys of one length. A node is made once, at its
 * final size, when a key has passed it; until then its edges wait on a stack. The tree is the one that `set` makes.
 */
export class RadixAppender {
  /** The latest key, in a block of the heap: an array of its own would be slower to make and to copy from. */
  private readonly latest: Slice;
  private readonly block: Ref;
  private readonly edges: number[] = [];
  private top = 0;
  // What the latest key leads to after its first `depth` bytes.
  private depth: number;
  private kind = EdgeKind.Value;

  constructor(
    private readonly index: RadixIndex,
    private readonly footprint: Footprint,
    firstKey: Slice,
    private target: number,
  ) {
    this.block = footprint.allocate(firstKey.length);
    const bytes = footprint.heap.bytes(this.block);
    this.latest = new Slice(bytes, offsetOf(this.block), firstKey.copyTo(bytes, offsetOf(this.block)));
    this.depth = firstKey.length;
  }

  /** Says whether the key could be added, which takes one that is above the latest and as long. */
  add({ bytes, start, end }: Slice, value: number): boolean {
    const { bytes: latest, start: first, length } = this.latest;
    if (end - start !== length) return false;
    const words = wordsOf(bytes);
    let shared = 0;
    if (words !== undefined) {
      const own = dataViewOf(latest);
      while (shared + 4 <= length && int32At(words, start + shared) === int32At(own, first + shared))
        shared += 4;
    }
    while (shared < length && bytes[start + shared] === latest[first + shared]) shared++;
    if (shared === length || bytes[start + shared] < latest[first + shared]) return false;
    this.closeBelow(shared);
    this.pushEdge(shared);
    copyBytes(bytes, start, end, latest, first);
    this.depth = length;
    this.kind = EdgeKind.Value;
    this.target = value;
    return true;
  }

  /** Makes the remaining nodes, and hangs the tree on the index. */
  finish(): void {
    this.closeBelow(-1);
    node.open(this.index.heap, this.index.anchor).setEdge(0, this.kind, this.target);
    this.footprint.free(this.block);
  }

  /** Makes the nodes on the latest key's path that lie past its byte at `depth`. */
  private closeBelow(depth: number): void {
    while (this.top > 0 && this.edges[this.top - COLUMNS] > depth)
      this.closeBranch(this.edges[this.top - COLUMNS]);
    this.closeRun(depth + 1);
  }

  private closeBranch(depth: number): void {
    const { edges } = this;
    this.closeRun(depth + 1);
    this.pushEdge(depth);
    let first = this.top;
    while (first > 0 && edges[first - COLUMNS] === depth) first -= COLUMNS;
    const count = (this.top - first) / COLUMNS;
    this.createNode(1, count);
    for (let edge = 0, at = first; edge < count; edge++, at += COLUMNS) {
      node.setByte(edge, edges[at + BYTE]);
      node.setEdge(edge, edges[at + KIND], edges[at + TARGET]);
    }
    this.top = first;
    this.leadToNode(depth);
  }

  private closeRun(depth: number): void {
    if (depth === this.depth) return;
    this.createNode(this.depth - depth, 1).setEdge(0, this.kind, this.target);
    const { bytes, start } = this.latest;
    copyBytes(bytes, start + depth, start + this.depth, this.index.heap.bytes(node.ref), node.labelStart(0));
    this.leadToNode(depth);
  }

  private pushEdge(depth: number): void {
    const { edges, top } = this;
    edges[top] = depth;
    edges[top + BYTE] = this.latest.bytes[this.latest.start + depth];
    edges[top + KIND] = this.kind;
    edges[top + TARGET] = this.target;
    this.top += COLUMNS;
  }

  private createNode(stride: number, edgeCount: number): RadixNode {
    const ref = this.footprint.allocate(nodeSize(stride, edgeCount));
    this.index.nodeCount++;
    return node.format(this.index.heap, ref, 0, stride, edgeCount);
  }

  private leadToNode(depth: number): void {
    this.depth = depth;
    this.kind = EdgeKind.Node;
    this.target = node.ref;
  }
}
