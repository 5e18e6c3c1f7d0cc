import { type Growable, NO_BYTES } from '../slice';
import { type Heap, offsetOf, type Ref } from './heap';
import { blockSizeFor } from './size-classes';

/** Growable bytes in a heap, such as a quicklist or stream node. It doubles as it grows; `fit` trims it. */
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
    this.settle(heap.allocate(capacity), 0);
  }

  resize(length: number): void {
    if (length > this.capacity) this.move(Math.max(length, this.capacity * 2));
    this.end = this.start + length;
  }

  /** Gives back spare capacity. */
  fit(): void {
    const length = this.end - this.start;
    if (blockSizeFor(length) < this.capacity) this.move(length);
  }

  /** Leaves a page that the heap is draining. */
  compact(): void {
    if (this.heap.shouldMove(this.ref)) this.move(this.capacity);
  }

  free(): void {
    this.heap.free(this.ref);
    this.bytes = NO_BYTES;
  }

  private move(capacity: number): void {
    const length = this.end - this.start;
    this.settle(this.heap.reallocate(this.ref, capacity, length), length);
  }

  private settle(ref: Ref, length: number): void {
    this.ref = ref;
    this.bytes = this.heap.bytes(ref);
    this.start = offsetOf(ref);
    this.end = this.start + length;
    this.capacity = this.heap.capacity(ref);
  }
}
