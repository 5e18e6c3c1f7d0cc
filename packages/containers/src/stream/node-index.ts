import { invariant, type Ref, Slice } from '@russet/bytes/internals';
import { keyOf, StreamId } from './id';
import { RadixCursor } from './radix/cursor';
import { RadixIndex } from './radix/radix-index';

/** The nodes of a stream by master ID. Most traffic is at the two ends, so it keeps those at hand. */
export class NodeIndex extends RadixIndex {
  /** The first node, or 0. */
  head: Ref = 0;
  /** In the head, the place of an entry that has only deleted ones before it, or 0. */
  firstLivePlace = 0;
  /** The last node, which takes new entries, or 0. */
  tail: Ref = 0;
  readonly tailId = new StreamId();

  /** Call before a node changes. */
  preserve(masterId: StreamId): void {
    this.image?.preserve(keyOf(masterId));
  }

  fileTail(masterId: StreamId, node: Ref): void {
    this.preserve(masterId);
    this.set(keyOf(masterId), node);
    this.head ||= node;
    this.tail = node;
    this.tailId.copy(masterId);
  }

  /** For a node that may have moved. */
  refile(masterId: StreamId, from: Ref, to: Ref): void {
    if (from === to) return;
    this.set(keyOf(masterId), to);
    this.noteMove(from, to);
  }

  /** Frees the node too. */
  remove(masterId: StreamId, node: Ref): void {
    this.preserve(masterId);
    this.delete(keyOf(masterId));
    this.footprint.free(node);
    if (node === this.head) {
      this.head = this.first();
      this.firstLivePlace = 0;
    }
    if (node !== this.tail) return;
    this.tail = this.last();
    if (this.tail !== 0) this.tailId.readRaw(this.lastKey());
  }

  /** As `compact`, and moves the nodes too. */
  compactNodes(budget: number): boolean {
    return this.compact(budget, (node) => this.noteMove(node, this.footprint.relocate(node)));
  }

  checkEnds(): void {
    invariant(this.head === this.first() && this.tail === this.last(), 'the first and last nodes are known');
    const hasTailId = this.tail === 0 || keyOf(this.tailId).equals(new Slice(this.lastKey()));
    invariant(hasTailId, "the last node's ID is known");
  }

  private lastKey(): Uint8Array {
    const cursor = new RadixCursor();
    cursor.last(this);
    return cursor.key(this);
  }

  private noteMove(from: Ref, to: Ref): Ref {
    if (from === this.head) this.head = to;
    if (from === this.tail) this.tail = to;
    return to;
  }
}
