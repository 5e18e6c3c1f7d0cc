import { copyBytes, type Heap, offsetOf, type Ref, readInt32, writeInt32 } from '@russet/bytes/internals';
import { forEachLink } from './encoding';
import { forEachLinkOf } from './run';

/** While a save reads a document as it was, the blocks that it had are neither changed nor freed. */
interface Freeze {
  readonly fresh: Set<Ref>;
  readonly dropped: Ref[];
}

/** The blocks of one document. */
export class Store {
  blockBytes = 0;
  protected freeze: Freeze | undefined = undefined;

  constructor(readonly heap: Heap) {}

  allocate(size: number): Ref {
    const block = this.heap.allocate(size);
    this.blockBytes += this.heap.capacity(block);
    this.freeze?.fresh.add(block);
    return block;
  }

  /** A block of at least `size` bytes that begins with a copy of these. */
  allocateCopy(bytes: Uint8Array, start: number, end: number, size = end - start): Ref {
    const block = this.allocate(size);
    copyBytes(bytes, start, end, this.heap.bytes(block), offsetOf(block));
    return block;
  }

  free(block: Ref): void {
    this.blockBytes -= this.heap.capacity(block);
    if (this.freeze === undefined || this.freeze.fresh.delete(block)) this.heap.free(block);
    else this.freeze.dropped.push(block);
  }

  mayChange(block: Ref): boolean {
    return this.freeze?.fresh.has(block) ?? true;
  }

  /** Frees all that some values link to. */
  freeLinks(bytes: Uint8Array, start: number, end: number): void {
    forEachLink(bytes, start, end, (at, isRun) => this.freeTree(readInt32(bytes, at), isRun));
  }

  freeTree(block: Ref, isRun: boolean): void {
    const bytes = this.heap.bytes(block);
    if (isRun) forEachLinkOf(this.heap, block, (at, isRun) => this.freeTree(readInt32(bytes, at), isRun));
    this.free(block);
  }

  /** Gives values that were copied from another document blocks of their own. */
  copyLinks(bytes: Uint8Array, start: number, end: number): void {
    forEachLink(bytes, start, end, (at, isRun) => this.copyTree(bytes, at, isRun));
  }

  private copyTree(holder: Uint8Array, at: number, isRun: boolean): void {
    const { heap } = this;
    const source = readInt32(holder, at);
    const copy = this.allocateCopy(
      heap.bytes(source),
      offsetOf(source),
      offsetOf(source) + heap.capacity(source),
    );
    writeInt32(holder, at, copy);
    if (isRun) forEachLinkOf(heap, copy, (at, isRun) => this.copyTree(heap.bytes(copy), at, isRun));
  }
}
