import {
  checkListpack,
  invariant,
  listpackSize,
  offsetOf,
  type Ref,
  Slice,
  scratch,
} from '@russet/bytes/internals';
import type { Limits } from '../context';
import { StreamCursor } from './cursor';
import type { Footprint } from './footprint';
import { StreamId } from './id';
import { NodeIndex } from './node-index';
import { liveCountOf, StreamNodeReader } from './node-reader';
import { StreamNodeWriter, USUAL_NODE_BYTES } from './node-writer';
import { validateStreamNode } from './validate';

/** No node grows past this, and no entry may be larger. */
export const MAX_STREAM_NODE_BYTES = 2 ** 30;

export interface StreamNode {
  masterId: StreamId;
  listpack: Slice;
}

export interface TrimRule {
  /** Trimming goes by `minId` if there is one, and otherwise by `maxLength`. */
  maxLength: number;
  minId: StreamId | undefined;
  /** Leaves a node alone unless all of it can go. */
  approximate: boolean;
  /** Stops before a node that would take the number removed past this. */
  limit: number;
}

const cursor = scratch(() => new StreamCursor());
const reader = scratch(() => new StreamNodeReader());
const writer = scratch(() => new StreamNodeWriter());

/** The entries of a stream: a radix tree from master IDs to nodes. */
export class StreamEntries {
  readonly nodes: NodeIndex;
  length = 0;

  constructor(private readonly footprint: Footprint) {
    this.nodes = new NodeIndex(footprint);
  }

  /** Adds the fields and values `items[from]` up to `items[to]`, under an ID above that of every live entry. */
  append(id: StreamId, items: readonly Slice[], from: number, to: number, limits: Limits): void {
    const { nodes } = this;
    // Only after the last ID was set back can a node lie past it, and then all its entries are deleted.
    while (nodes.tail !== 0 && nodes.tailId.compare(id) >= 0) nodes.remove(nodes.tailId, nodes.tail);
    let textBytes = 0;
    for (let i = from; i < to; i++) textBytes += items[i].length;
    if (!this.openTail(textBytes, limits)) this.startNode(id, items, from, to);
    writer.append(id, nodes.tailId, items, from, to, textBytes);
    nodes.refile(nodes.tailId, nodes.tail, writer.ref);
    this.length++;
  }

  /** Adds a copy of a valid node after all the others. */
  appendNode({ masterId, listpack }: StreamNode): void {
    const ref = this.footprint.allocate(listpack.length);
    listpack.copyTo(this.footprint.heap.bytes(ref), offsetOf(ref));
    this.nodes.fileTail(masterId, ref);
    this.length += liveCountOf(listpack.bytes, listpack.start);
  }

  /** Adds copies of all its nodes to an empty `target`. */
  copyTo(target: StreamEntries): void {
    for (cursor.open(this.nodes, StreamId.MIN, StreamId.MAX); cursor.node !== 0; cursor.advanceNode())
      target.appendNode({ masterId: cursor.masterId, listpack: this.listpackOf(cursor.node) });
  }

  has(id: StreamId): boolean {
    return cursor.open(this.nodes, id, id).advance();
  }

  /** The ID of the first or last live entry, valid until the next call on any stream; 0-0 if there is none. */
  edgeId(last: boolean): StreamId {
    const { nodes } = this;
    if (!cursor.open(nodes, StreamId.MIN, StreamId.MAX, last).advance()) return StreamId.MIN;
    if (!last && cursor.node === nodes.head) nodes.firstLivePlace = cursor.place;
    return cursor.id;
  }

  delete(id: StreamId): boolean {
    if (!this.has(id)) return false;
    this.nodes.preserve(cursor.masterId);
    writer.open(this.footprint, cursor.node).markDeleted(cursor.entryStart);
    this.length--;
    if (cursor.liveCount === 1) this.nodes.remove(cursor.masterId, cursor.node);
    else this.recount(1);
    return true;
  }

  /** Removes entries from the front, except those that `mayDelete` refuses, and returns how many. */
  trim(rule: TrimRule, mayDelete?: (id: StreamId) => boolean): number {
    const before = this.length;
    if (rule.minId === undefined && before - this.leastRemoved(rule, mayDelete) < rule.maxLength) return 0;
    cursor.open(this.nodes, StreamId.MIN, StreamId.MAX);
    while (cursor.node !== 0 && (rule.minId !== undefined || this.length > rule.maxLength)) {
      const { node, liveCount, masterId } = cursor;
      if (before - this.length + liveCount > rule.limit) break;
      const coversNode = this.coversNode(rule);
      if (!coversNode && rule.approximate && mayDelete === undefined) break;
      this.nodes.preserve(masterId);
      const deleted = coversNode && mayDelete === undefined ? liveCount : this.markFront(rule, mayDelete);
      this.length -= deleted;
      if (coversNode && deleted === liveCount) {
        this.nodes.remove(masterId, node);
        this.resumeAfter(masterId);
        continue;
      }
      if (deleted > 0) this.recount(deleted);
      if (!coversNode) break;
      cursor.advanceNode();
    }
    return before - this.length;
  }

  /** The nodes in order. Each listpack is a view, valid until the stream changes. */
  *[Symbol.iterator](): Generator<StreamNode> {
    const walk = new StreamCursor().open(this.nodes, StreamId.MIN, StreamId.MAX);
    for (; walk.node !== 0; walk.advanceNode()) {
      yield { masterId: walk.masterId.clone(), listpack: this.listpackOf(walk.node) };
    }
  }

  listpackOf(node: Ref): Slice {
    const bytes = this.footprint.heap.bytes(node);
    return new Slice(bytes, offsetOf(node), offsetOf(node) + listpackSize(bytes, offsetOf(node)));
  }

  compact(budget: number): boolean {
    return this.nodes.compactNodes(budget);
  }

  /** Frees up to `budget` nodes, and returns what is left of the budget. */
  drain(budget: number): number {
    return this.nodes.drain(budget, (node) => this.footprint.free(node));
  }

  check(): void {
    this.nodes.check();
    let length = 0;
    let greatest: StreamId | undefined;
    for (const { masterId, listpack } of this) {
      checkListpack(listpack);
      const { liveCount, lastId } = validateStreamNode(masterId, listpack);
      invariant(greatest === undefined || greatest.compare(masterId) < 0, 'nodes do not overlap');
      greatest = lastId ?? masterId;
      length += liveCount;
    }
    invariant(length === this.length, 'a stream counts its live entries');
    this.nodes.checkEnds();
    this.checkFirstLivePlace();
  }

  private checkFirstLivePlace(): void {
    const { firstLivePlace } = this.nodes;
    if (firstLivePlace === 0) return;
    cursor.open(this.nodes, StreamId.MIN, StreamId.MAX).rewind();
    while (cursor.nextEntry() && cursor.place < firstLivePlace && cursor.isDeleted);
    invariant(cursor.place === firstLivePlace, 'only deleted entries are passed over in the first node');
  }

  /** Points the writer at the tail, and says whether it has room. */
  private openTail(textBytes: number, { streamNodeMaxBytes, streamNodeMaxEntries }: Limits): boolean {
    const { nodes } = this;
    if (nodes.tail === 0) return false;
    nodes.preserve(nodes.tailId);
    const { start, end, liveCount, deletedCount } = writer.open(this.footprint, nodes.tail);
    const maxBytes = Math.min(streamNodeMaxBytes || MAX_STREAM_NODE_BYTES, MAX_STREAM_NODE_BYTES);
    if (end - start + textBytes >= maxBytes) return false;
    return streamNodeMaxEntries === 0 || liveCount + deletedCount < streamNodeMaxEntries;
  }

  private startNode(id: StreamId, items: readonly Slice[], from: number, to: number): void {
    const { nodes } = this;
    // A node tends to grow as large as the one before it, so it gets that room at once.
    let capacity = 0;
    if (nodes.tail !== 0) {
      writer.fit();
      nodes.refile(nodes.tailId, nodes.tail, writer.ref);
      capacity = Math.min(writer.end - writer.start, USUAL_NODE_BYTES);
    }
    nodes.fileTail(id, writer.create(this.footprint, capacity, items, from, to).ref);
  }

  /** The fewest entries that a trim by length takes if it takes any. */
  private leastRemoved({ approximate }: TrimRule, mayDelete: unknown): number {
    const { head, heap } = this.nodes;
    if (!approximate || mayDelete !== undefined || head === 0) return 1;
    return Math.max(1, liveCountOf(heap.bytes(head), offsetOf(head)));
  }

  /** Puts the cursor on the node that follows one just removed. */
  private resumeAfter(masterId: StreamId): void {
    reader.masterId.copy(masterId);
    cursor.open(this.nodes, reader.masterId, StreamId.MAX);
    if (cursor.node !== 0 && cursor.masterId.compare(reader.masterId) < 0) cursor.advanceNode();
  }

  /** Whether the rule reaches past the whole of the cursor's node. */
  private coversNode({ minId, maxLength }: TrimRule): boolean {
    if (minId === undefined) return this.length - cursor.liveCount >= maxLength;
    reader.openNode(this.footprint.heap.bytes(cursor.node), offsetOf(cursor.node), cursor.masterId);
    return reader.previousEntry() && reader.id.compare(minId) < 0;
  }

  /** Flags the entries of the cursor's node that the rule reaches, and returns how many. */
  private markFront({ minId, maxLength }: TrimRule, mayDelete?: (id: StreamId) => boolean): number {
    let deleted = 0;
    writer.open(this.footprint, cursor.node);
    while (cursor.nextEntry()) {
      if (cursor.isDeleted) continue;
      if (minId === undefined ? this.length - deleted <= maxLength : cursor.id.compare(minId) >= 0) break;
      if (mayDelete?.(cursor.id) === false) continue;
      writer.markDeleted(cursor.entryStart);
      deleted++;
    }
    return deleted;
  }

  /** Counts entries just flagged in the cursor's node, on which the writer is open. */
  private recount(deleted: number): void {
    writer.setCounts(cursor.liveCount - deleted, cursor.deletedCount + deleted);
    if (cursor.node !== this.nodes.tail) writer.fit();
    this.nodes.refile(cursor.masterId, cursor.node, writer.ref);
  }
}
