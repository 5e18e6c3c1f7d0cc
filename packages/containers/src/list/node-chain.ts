import { checkListpack, type Heap, invariant, listpackCount, Sds } from '@russet/bytes/internals';
import type { ChainImage } from './image';
import type { QuicklistNode } from './node';

/** About what a node's object takes on the JavaScript heap. */
const NODE_BYTES = 128;
/** And what the chain and its quicklist take. */
const CHAIN_BYTES = 160;

/**
 * The nodes of a quicklist. With a depth above 0, all but that many at each end are compressed:
 *
 *     head <-> ... <-> [lzf] <-> [lzf] <-> [lzf] <-> ... <-> tail
 *     |<-- depth -->|                               |<-- depth -->|
 */
export class NodeChain {
  head: QuicklistNode | undefined = undefined;
  tail: QuicklistNode | undefined = undefined;
  length = 0;
  image: ChainImage | undefined = undefined;
  /** Belongs to `ChainImage`. */
  lastMark = 0;
  private blockBytes = 0;
  private nextToCompact: QuicklistNode | undefined = undefined;

  constructor(
    private readonly heap: Heap,
    readonly depth: number,
  ) {}

  *[Symbol.iterator](): Iterator<QuicklistNode> {
    for (let node = this.head; node !== undefined; node = node.next) yield node;
  }

  /** Puts `node` after `previous`, or first. */
  link(node: QuicklistNode, previous: QuicklistNode | undefined): void {
    const next = previous === undefined ? this.head : previous.next;
    this.image?.preserve(previous);
    this.image?.passOver(node);
    this.join(previous, node);
    this.join(node, next);
    this.countNodes(1);
    this.settle(node);
    // The neighbour may have been an end, with room kept for pushes.
    const neighbour = previous ?? next;
    if (neighbour !== undefined) this.settle(neighbour);
  }

  unlink(node: QuicklistNode): void {
    this.discard(node);
    this.compressBeyondDepth(undefined);
  }

  /** Makes a node ready to be changed. */
  open(node: QuicklistNode): QuicklistNode {
    this.image?.preserve(node);
    return node.expand();
  }

  /** Puts a changed node away: compressed if its place calls for that, and without spare room. */
  settle(node: QuicklistNode): void {
    this.compressBeyondDepth(node);
    this.trim(node);
  }

  /** All that a change to the head or tail needs. */
  recount(node: QuicklistNode): void {
    this.blockBytes += node.capacity - node.countedBytes;
    node.countedBytes = node.capacity;
  }

  memoryUsage(): number {
    return this.blockBytes + this.objectBytes;
  }

  release(budget: number): boolean {
    for (; this.head !== undefined && budget > 0; budget--) this.discard(this.head);
    return this.head === undefined;
  }

  compact(budget: number): boolean {
    let node = this.nextToCompact ?? this.head;
    for (; node !== undefined && budget > 0; node = node.next, budget--) node.compact();
    this.nextToCompact = node;
    return node === undefined;
  }

  /** Returns the number of elements. */
  check(): number {
    const nodes = [...this];
    invariant(nodes.length === this.length && nodes.at(-1) === this.tail, 'the chain counts its nodes');
    for (const [index, node] of nodes.entries()) {
      invariant(node.previous === nodes[index - 1], 'links agree in both directions');
      const isDeep = this.depth > 0 && Math.min(index, nodes.length - 1 - index) >= this.depth;
      invariant(node.compressed === (isDeep && this.isCompressible(node)), 'the deep nodes are compressed');
      const contents = new Sds(node.contents());
      if (!node.plain) checkListpack(contents);
      const count = node.plain ? 1 : listpackCount(contents.bytes, 0);
      invariant(count > 0 && count === node.count, 'a node has elements, and counts them');
    }
    const blockBytes = nodes.reduce((sum, node) => sum + node.capacity, 0);
    invariant(blockBytes === this.blockBytes, 'the chain counts its bytes');
    return nodes.reduce((sum, node) => sum + node.count, 0);
  }

  /** An empty chain counts nothing, so that it needs no release. */
  private get objectBytes(): number {
    return this.length === 0 ? 0 : CHAIN_BYTES + this.length * NODE_BYTES;
  }

  private countNodes(change: number): void {
    const before = this.objectBytes;
    this.length += change;
    const growth = this.objectBytes - before;
    this.heap.account(growth, growth);
  }

  private isCompressible(node: QuicklistNode): boolean {
    const copy = node.copy(this.heap);
    copy.compress();
    copy.free();
    return copy.compressed;
  }

  private join(previous: QuicklistNode | undefined, next: QuicklistNode | undefined): void {
    if (previous === undefined) this.head = next;
    else previous.next = next;
    if (next === undefined) this.tail = previous;
    else next.previous = previous;
  }

  private discard(node: QuicklistNode): void {
    this.image?.preserve(node.previous);
    this.image?.preserve(node);
    if (this.nextToCompact === node) this.nextToCompact = node.next;
    this.join(node.previous, node.next);
    this.countNodes(-1);
    this.blockBytes -= node.countedBytes;
    node.free();
  }

  private trim(node: QuicklistNode): void {
    node.fit();
    this.recount(node);
  }

  private compress(node: QuicklistNode): void {
    node.compress();
    this.trim(node);
  }

  /** One link or unlink moves at most one node across the boundary at each end, so the walk stops there. */
  private compressBeyondDepth(changed: QuicklistNode | undefined): void {
    if (this.depth === 0) return;
    let front = this.head as QuicklistNode;
    let back = this.tail as QuicklistNode;
    for (let steps = Math.min(this.depth, this.length); steps > 0; steps--) {
      this.recount(front.expand());
      this.recount(back.expand());
      if (changed === front || changed === back) changed = undefined;
      front = front.next as QuicklistNode;
      back = back.previous as QuicklistNode;
    }
    if (this.length <= this.depth * 2) return;
    this.compress(front);
    this.compress(back);
    if (changed !== undefined) this.compress(changed);
  }
}
