import {
  invariant,
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  listpackCount,
  listpackEnd,
  listpackInsert,
  listpackMerge,
  listpackReplace,
  listpackSeek,
  listpackSkip,
  listpackSplit,
  type Slice,
} from '@russet/bytes/internals';
import type { LargeValue } from '../cell';
import { Context, type ContextOptions } from '../context';
import { ListCursor } from './cursor';
import { describeQuicklist, type QuicklistDescription } from './describe';
import { byteLimitOf, fitsFill, MAX_FILL, MIN_FILL } from './fill';
import { firstMatch, removeFromListpack } from './matches';
import { emptyNode, QuicklistNode } from './node';
import { NodeChain } from './node-chain';
import { Sequence } from './sequence';

/** What Redis supposes that an element takes in a listpack, beyond its text. */
const ELEMENT_OVERHEAD = 8;
/** Beside this many nodes, the spare room in one more hardly counts. */
const MANY_NODES = 8;

/**
 * A linked list of listpacks. Nodes open, split and merge exactly where Redis's do, because a DUMP
 * payload shows their boundaries. The fill and depth are those in force when it was made.
 */
export class Quicklist extends Sequence implements LargeValue {
  readonly context: Context;
  readonly nodes: NodeChain;
  readonly fill: number;
  private count = 0;
  /** The second result of `locate`. */
  private indexInNode = 0;

  constructor(source?: Context | ContextOptions, like?: Quicklist) {
    super();
    this.context = Context.from(source);
    const { heap, limits } = this.context;
    this.fill = like?.fill ?? Math.max(MIN_FILL, Math.min(limits.listMaxListpackSize, MAX_FILL));
    this.nodes = new NodeChain(heap, like?.nodes.depth ?? limits.listCompressDepth);
  }

  get length(): number {
    return this.count;
  }

  seek(index: number, backwards: boolean, cursor = new ListCursor()): ListCursor {
    return cursor.enterNode(this.locate(index), this.indexInNode, backwards);
  }

  add(value: Slice, atTail: boolean): void {
    const { nodes } = this;
    const node = atTail ? nodes.tail : nodes.head;
    if (node !== undefined && this.hasRoom(node, value)) {
      nodes.image?.preserve(node);
      if (atTail) node.append(value);
      else node.prepend(value);
      nodes.recount(node);
    } else {
      this.addEnd(this.nodeFor(value), atTail);
    }
    this.count++;
  }

  /** Adds a copy of a valid listpack, or of one plain element, as a node of its own. */
  appendNode(contents: Slice, plain: boolean): void {
    const count = plain ? 1 : listpackCount(contents.bytes, contents.start);
    if (count === 0) return;
    this.nodes.link(new QuicklistNode(this.context.heap, contents, plain, count), this.nodes.tail);
    this.count += count;
  }

  cut(index: number, count: number): void {
    if (count === 0) return;
    const { nodes } = this;
    let node = this.locate(index);
    this.count -= count;
    for (let from = this.indexInNode; count > 0; from = 0) {
      const next = node.next as QuicklistNode;
      const share = Math.min(count, node.count - from);
      if (share === node.count) {
        nodes.unlink(node);
      } else {
        nodes.open(node).cut(from, share);
        if (node === nodes.head || node === nodes.tail) nodes.recount(node);
        else nodes.settle(node);
      }
      count -= share;
      node = next;
    }
  }

  replace(index: number, value: Slice): void {
    const node = this.locate(index);
    if (node.plain) {
      this.insertAtEdge(node, value, true);
      this.nodes.unlink(node);
      return;
    }
    this.nodes.open(node);
    const position = listpackSeek(node.bytes, node.start, this.indexInNode);
    if (this.isLarge(value)) {
      this.replaceWithPlain(node, position, value);
    } else {
      listpackReplace(node, position, value);
      this.nodes.settle(node);
    }
  }

  insertBeside(pivot: Slice, value: Slice, after: boolean): boolean {
    for (let node = this.nodes.head; node !== undefined; node = node.next) {
      const position = find(node, pivot);
      if (position < 0) continue;
      if (node.plain) this.insertAtEdge(node, value, after);
      else this.insertInPacked(this.nodes.open(node), position, value, after);
      this.count++;
      return true;
    }
    return false;
  }

  removeEqual(value: Slice, limit: number, backwards: boolean): number {
    const { nodes } = this;
    let removed = 0;
    for (let node = backwards ? nodes.tail : nodes.head; node !== undefined && removed < limit; ) {
      const following = backwards ? node.previous : node.next;
      if (find(node, value) >= 0) {
        const share = node.plain
          ? 1
          : removeFromListpack(nodes.open(node), value, limit - removed, backwards);
        removed += share;
        node.count -= share;
        if (node.count === 0) nodes.unlink(node);
        else nodes.settle(node);
      }
      node = following;
    }
    this.count -= removed;
    return removed;
  }

  memoryUsage(): number {
    return this.nodes.memoryUsage();
  }

  clone(): Quicklist {
    const copy = new Quicklist(this.context.forNewValue(), this);
    for (let node = this.nodes.head; node !== undefined; node = node.next)
      copy.appendNode(node.contents(), node.plain);
    return copy;
  }

  release(budget: number): boolean {
    return this.nodes.release(budget);
  }

  compact(budget: number): boolean {
    return this.nodes.compact(budget);
  }

  /** Nodes `from` to `from + count`, each with at most `elementLimit` of its elements. */
  describe(from = 0, count = 16, elementLimit = 32): QuicklistDescription {
    return describeQuicklist(this, from, count, elementLimit);
  }

  check(): void {
    invariant(this.nodes.check() === this.count, 'the quicklist counts its elements');
  }

  /** Finds the node of an index from the nearer end. */
  private locate(index: number): QuicklistNode {
    let node: QuicklistNode;
    if (index <= this.count >> 1) {
      node = this.nodes.head as QuicklistNode;
      for (; index >= node.count; node = node.next as QuicklistNode) index -= node.count;
    } else {
      node = this.nodes.tail as QuicklistNode;
      for (index += node.count - this.count; index < 0; index += node.count)
        node = node.previous as QuicklistNode;
    }
    this.indexInNode = index;
    return node;
  }

  /** In a long list, a new end gets room to grow as large as the old one, and so never moves. */
  private addEnd(node: QuicklistNode, atTail: boolean): void {
    const { nodes } = this;
    const oldEnd = atTail ? nodes.tail : nodes.head;
    nodes.link(node, atTail ? oldEnd : undefined);
    if (nodes.length <= MANY_NODES || oldEnd?.plain !== false || node.plain) return;
    node.expect(oldEnd.size, atTail);
    nodes.recount(node);
  }

  private isLarge(value: Slice): boolean {
    const threshold = this.context.limits.listPlainThreshold;
    return threshold === 0 ? value.length > byteLimitOf(this.fill) : value.length >= threshold;
  }

  private hasRoom(node: QuicklistNode, value: Slice): boolean {
    const size = node.size + value.length + ELEMENT_OVERHEAD;
    return !node.plain && fitsFill(this.fill, size, node.count + 1) && !this.isLarge(value);
  }

  private nodeFor(value: Slice): QuicklistNode {
    if (this.isLarge(value)) return new QuicklistNode(this.context.heap, value, true, 1);
    const node = emptyNode(this.context.heap);
    node.append(value);
    return node;
  }

  private insertInPacked(node: QuicklistNode, pivot: number, value: Slice, after: boolean): void {
    const { nodes } = this;
    const position = listpackSkip(node.bytes, node.start, pivot, after ? 1 : 0);
    if (this.hasRoom(node, value)) {
      listpackInsert(node, position, value);
      node.count++;
      nodes.settle(node);
    } else if (position === (after ? node.size - 1 : LISTPACK_HEADER_SIZE)) {
      nodes.settle(node);
      this.insertAtEdge(node, value, after);
    } else {
      this.insertBySplitting(node, position, value, after);
    }
  }

  /** Inserts next to a node that has no room: into its neighbour, or else into a new node. */
  private insertAtEdge(node: QuicklistNode, value: Slice, after: boolean): void {
    const neighbour = after ? node.next : node.previous;
    if (neighbour === undefined || !this.hasRoom(neighbour, value)) {
      this.nodes.link(this.nodeFor(value), after ? node : neighbour);
      return;
    }
    if (after) this.nodes.open(neighbour).prepend(value);
    else this.nodes.open(neighbour).append(value);
    this.nodes.settle(neighbour);
  }

  /** The value joins the half without the pivot, and merges are then tried around the half with it. */
  private insertBySplitting(left: QuicklistNode, position: number, value: Slice, after: boolean): void {
    const right = this.splitOff(left, position);
    const isLarge = this.isLarge(value);
    if (!isLarge && after) right.prepend(value);
    else if (!isLarge) left.append(value);
    this.nodes.link(right, left);
    if (isLarge) this.nodes.link(this.nodeFor(value), left);
    else this.mergeAround(after ? left : right);
  }

  private replaceWithPlain(node: QuicklistNode, position: number, value: Slice): void {
    const { nodes } = this;
    const plain = this.nodeFor(value);
    const right = this.splitOff(node, position);
    right.cut(0, 1);
    if (right.count > 0) nodes.link(right, node);
    else right.free();
    nodes.link(plain, node);
    if (node.count === 0) nodes.unlink(node);
    else this.mergeAround(plain);
  }

  /** Moves the elements from `position` on into a new node, not yet linked. */
  private splitOff(node: QuicklistNode, position: number): QuicklistNode {
    const right = emptyNode(this.context.heap);
    listpackSplit(node, position, right);
    right.count = listpackCount(right.bytes, right.start);
    node.count -= right.count;
    return right;
  }

  private mergeAround(centre: QuicklistNode): void {
    this.absorbNext(centre.previous?.previous);
    this.absorbNext(centre.next);
    const { previous } = centre;
    this.absorbNext(this.absorbNext(previous) ? previous : centre);
  }

  /** Merges a node with the next if both are packed and the result is within the fill. */
  private absorbNext(node: QuicklistNode | undefined): boolean {
    const next = node?.next;
    if (node === undefined || next === undefined || node.plain || next.plain) return false;
    if (!fitsFill(this.fill, node.size + next.size - LISTPACK_EMPTY_SIZE, node.count + next.count))
      return false;
    this.nodes.open(node);
    listpackMerge(node, listpackEnd(node.bytes, node.start), this.nodes.open(next));
    node.count += next.count;
    this.nodes.unlink(next);
    this.nodes.settle(node);
    return true;
  }
}

/** The position of the first element of a node that equals `value`, or -1. */
function find(node: QuicklistNode, value: Slice): number {
  if (node.plain) return node.size === value.length && node.contents().equals(value) ? 0 : -1;
  const { bytes, start } = node.contents();
  return firstMatch(bytes, start, value);
}
