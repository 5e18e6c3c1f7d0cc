import { copyBytes, type Growable, NO_BYTES } from '../slice';
import { type Heap, offsetOf, type Ref } from './heap';
import { blockSizeFor } from './size-classes';

/**
 * Growable bytes in a heap, such as a quicklist or stream node. It doubles as it grows; `fit` trims it.
 *
 *     | spare, only after resizeFront | bytes from start to end | spare |
 */
export class Block implements Growable {
  bytes = NO_BYTES;
  start = 0;
  end = 0;
  capacity = 0;
  private ref: Ref = 0;

  constructor(
    private readonly heap: Heap,
    capacity: number,
  ) {
    this.settle(heap.allocate(capacity), 0, 0);
  }

  resize(length: number): void {
    if (this.start + length > offsetOf(this.ref) + this.capacity) {
      this.move(Math.max(length, (this.end - this.start) * 2), 0);
    }
    this.end = this.start + length;
  }

  /** Adds undefined bytes at the front, or drops some if `change` is negative, in amortised O(1). */
  resizeFront(change: number): void {
    if (this.start - change < offsetOf(this.ref)) {
      const length = this.end - this.start;
      // Room is left at both ends, or growing at each in turn would move the bytes every time.
      this.move(change + length * 2, change + (length >> 1));
    }
    this.start -= change;
  }

  /** Gives back spare capacity. */
  fit(): void {
    const length = this.end - this.start;
    if (blockSizeFor(length) < this.capacity) this.move(length, 0);
  }

  /** Leaves a page that the heap is draining. */
  compact(): void {
    if (this.heap.shouldMove(this.ref)) this.move(this.capacity, 0);
  }

  free(): void {
    this.heap.free(this.ref);
    this.bytes = NO_BYTES;
  }

  private move(capacity: number, headroom: number): void {
    const { heap, ref, bytes, start, end } = this;
    this.settle(heap.allocate(capacity), headroom, end - start);
    copyBytes(bytes, start, end, this.bytes, this.start);
    heap.free(ref);
  }

  private settle(ref: Ref, headroom: number, length: number): void {
    this.ref = ref;
    this.bytes = this.heap.bytes(ref);
    this.start = offsetOf(ref) + headroom;
    this.end = this.start + length;
    this.capacity = this.heap.capacity(ref);
  }
}
