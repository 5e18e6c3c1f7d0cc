import type { Image, Instant } from '../instant';
import type { QuicklistNode } from './node';
import type { NodeChain } from './node-chain';

/** The nodes of a quicklist, from the head on. */
export class ChainImage implements Image {
  remaining: number;
  /** The nodes that bear it have been read or copied, or came later. */
  private readonly mark: number;
  private upcoming: QuicklistNode | undefined;
  /** A copy's `next` is the node that came after its original. */
  private readonly copies = new Map<QuicklistNode, QuicklistNode>();

  constructor(
    private readonly chain: NodeChain,
    private readonly instant: Instant,
  ) {
    this.remaining = chain.length;
    this.upcoming = chain.head;
    this.mark = ++chain.lastMark;
    chain.image = instant.add(this);
  }

  /** Valid until the list changes. */
  next(): QuicklistNode {
    const original = this.upcoming as QuicklistNode;
    const node = this.copies.get(original) ?? original;
    this.copies.delete(original);
    this.passOver(original);
    this.upcoming = node.next;
    this.remaining--;
    return node;
  }

  passOver(node: QuicklistNode): void {
    node.mark = this.mark;
  }

  /** A node is about to change, go, or get another successor. */
  preserve(node: QuicklistNode | undefined): void {
    if (node === undefined || node.mark === this.mark) return;
    const copy = node.copy(this.instant.context.heap);
    copy.next = node.next;
    this.copies.set(node, copy);
    this.passOver(node);
  }

  close(): void {
    this.chain.image = undefined;
  }
}
