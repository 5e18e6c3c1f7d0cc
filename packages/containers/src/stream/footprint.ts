import { blockSizeFor, type Heap, type Ref } from '@russet/bytes/internals';

/** A heap as one owner sees it: it keeps the total of that owner's blocks and JavaScript objects. */
export class Footprint {
  bytes = 0;

  constructor(readonly heap: Heap) {}

  allocate(size: number): Ref {
    const ref = this.heap.allocate(size);
    this.bytes += blockSizeFor(size);
    return ref;
  }

  reallocate(ref: Ref, size: number, keep: number): Ref {
    const before = this.heap.capacity(ref);
    const moved = this.heap.reallocate(ref, size, keep);
    this.bytes += this.heap.capacity(moved) - before;
    return moved;
  }

  /** Where a block is once it has left a page that the heap is draining. */
  relocate(ref: Ref): Ref {
    if (!this.heap.shouldMove(ref)) return ref;
    const capacity = this.heap.capacity(ref);
    return this.reallocate(ref, capacity, capacity);
  }

  free(ref: Ref): void {
    this.bytes -= this.heap.free(ref);
  }

  /** Counts an estimate for objects outside the heap; negative to give it back. */
  account(bytes: number): void {
    this.bytes += bytes;
    this.heap.account(bytes, bytes);
  }
}
