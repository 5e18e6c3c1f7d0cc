import { offsetOf, type Ref } from '@russet/bytes/internals';
import { keyOf, RAW_ID_BYTES, StreamId } from './id';
import type { NodeIndex } from './node-index';
import { StreamNodeReader } from './node-reader';
import { RadixCursor } from './radix/cursor';

/** Walks the live entries in a range of IDs. Open it again once the stream's entries have changed. */
export class StreamCursor extends StreamNodeReader {
  /** The node being read, or 0 once the walk is over. */
  node: Ref = 0;
  private nodes: NodeIndex | undefined = undefined;
  private reverse = false;
  private readonly from = new StreamId();
  private readonly to = new StreamId();
  private readonly path = new RadixCursor();
  /** A walk that starts in the last node needs no path until it leaves that. */
  private hasPath = false;
  private readonly key = new Uint8Array(RAW_ID_BYTES);

  /** Both bounds are inclusive, and `low` is the lower one in either direction. */
  open(nodes: NodeIndex, low: StreamId, high: StreamId, reverse = false): this {
    const from = this.from.copy(reverse ? high : low);
    this.to.copy(reverse ? low : high);
    this.nodes = nodes;
    this.reverse = reverse;
    // An entry is in the node with the greatest master ID that is not above its own.
    this.hasPath = nodes.size !== 1 && (nodes.tail === 0 || from.compare(nodes.tailId) < 0);
    if (this.hasPath) {
      const node = from.isZero && !reverse ? 0 : this.path.floor(nodes, keyOf(from));
      this.enter(node !== 0 || reverse ? node : this.path.first(nodes));
    } else {
      this.enterAs(nodes.tail, nodes.tailId);
      // Readers mostly keep up with writers.
      if (!reverse && from.compare(nodes.tailId) > 0) this.seekFromEnd(from);
    }
    return this;
  }

  /** Goes to the next entry of the range, and says whether there was one. */
  advance(): boolean {
    const { id, reverse } = this;
    const direction = reverse ? -1 : 1;
    while (this.node !== 0) {
      if (!(reverse ? this.previousEntry() : this.nextEntry())) this.advanceNode();
      else if (!this.isDeleted && id.compare(this.from) * direction >= 0) {
        if (id.compare(this.to) * direction <= 0) return true;
        this.node = 0;
      }
    }
    return false;
  }

  /**
   * In a forward walk to the end, goes to the entry `id` and says whether there is one. Each ID
   * must be above the one before, so that IDs in one node share a pass over it.
   */
  advanceTo(id: StreamId): boolean {
    const nodes = this.nodes as NodeIndex;
    const isInSameNode =
      this.node !== 0 && (!this.hasPath || this.path.floor(nodes, keyOf(id)) === this.node);
    if (!isInSameNode) this.open(nodes, id, StreamId.MAX);
    this.from.copy(id);
    if (!this.advance()) return false;
    if (this.id.compare(id) === 0) return true;
    this.standBefore(this.place);
    return false;
  }

  advanceNode(): void {
    const nodes = this.nodes as NodeIndex;
    if (!this.reverse) {
      this.enter(this.hasPath ? this.path.next(nodes) : 0);
      return;
    }
    if (!this.hasPath) this.path.last(nodes);
    this.hasPath = true;
    this.enter(this.path.previous(nodes));
  }

  private enter(node: Ref): void {
    if (node === 0) this.node = 0;
    else this.enterAs(node, this.masterId.readRaw(this.path.copyKey(this.nodes as NodeIndex, this.key)));
  }

  private enterAs(node: Ref, masterId: StreamId): void {
    const { heap, head, firstLivePlace } = this.nodes as NodeIndex;
    this.node = node;
    this.openNode(heap.bytes(node), offsetOf(node), masterId);
    if (node === head && firstLivePlace !== 0) this.standBefore(firstLivePlace);
  }
}
