import { offsetOf, type Ref } from '@russet/bytes/internals';
import { keyOf, RAW_ID_BYTES, StreamId } from './id';
import { StreamNodeReader } from './node-reader';
import { RadixCursor } from './radix/cursor';
import type { RadixIndex } from './radix/radix-index';

/** Walks the live entries in a range of IDs. Open it again once the stream's entries have changed. */
export class StreamCursor extends StreamNodeReader {
  /** The node being read, or 0 once the walk is over. */
  node: Ref = 0;
  private nodes: RadixIndex | undefined = undefined;
  private reverse = false;
  private readonly from = new StreamId();
  private readonly to = new StreamId();
  private readonly path = new RadixCursor();
  private readonly key = new Uint8Array(RAW_ID_BYTES);

  /** Both bounds are inclusive, and `low` is the lower one in either direction. */
  open(nodes: RadixIndex, low: StreamId, high: StreamId, reverse = false): this {
    this.nodes = nodes;
    this.reverse = reverse;
    this.from.copy(reverse ? high : low);
    this.to.copy(reverse ? low : high);
    // An entry is in the node with the greatest master ID that is not above its own.
    const node = this.path.floor(nodes, keyOf(this.from));
    this.enter(node !== 0 || reverse ? node : this.path.first(nodes));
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

  advanceNode(): void {
    const nodes = this.nodes as RadixIndex;
    this.enter(this.reverse ? this.path.previous(nodes) : this.path.next(nodes));
  }

  private enter(node: Ref): void {
    const nodes = this.nodes as RadixIndex;
    this.node = node;
    if (node === 0) return;
    this.masterId.readRaw(this.path.copyKey(nodes, this.key));
    this.openNode(nodes.heap.bytes(node), offsetOf(node), this.masterId);
  }
}
