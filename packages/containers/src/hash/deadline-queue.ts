import { type Heap, invariant, type Ref } from '@russet/bytes/internals';
import { hasTag, setTag, tagOf } from '../dict';
import { TimedRefs } from '../timed-refs';

/** The deadline of a field that has none: later than any other. */
export const NO_DEADLINE = Number.POSITIVE_INFINITY;

/** The latest Unix time in milliseconds that Redis lets a field expire at. */
export const MAX_FIELD_DEADLINE = 2 ** 46 - 1;

/** What the queue and its first page take in V8, apart from their contents. */
const OBJECT_BYTES = 660;

export function slotOf(heap: Heap, entry: Ref): number {
  return hasTag(heap, entry) ? tagOf(heap, entry) : 0;
}

/**
 * A binary min-heap of dict entries by deadline. Slots count from 1, and an entry's tag is its slot,
 * so an entry without a deadline has the tag 0, or none at all.
 *
 *     slot:       0    1          2, 3       4 ... size
 *     deadlines:  ∞  | earliest | children | ...
 *     entries:    0  | its ref  | ...
 */
export class DeadlineQueue {
  size = 0;
  private readonly slots: TimedRefs;

  constructor(private readonly heap: Heap) {
    this.slots = new TimedRefs(heap);
    this.slots.reserve(1);
    this.slots.setTime(0, NO_DEADLINE);
    heap.account(OBJECT_BYTES, OBJECT_BYTES);
  }

  /** The entry with the earliest deadline, or 0. */
  get first(): Ref {
    return this.slots.refAt(Math.min(this.size, 1));
  }

  get earliest(): number {
    return this.slots.timeAt(Math.min(this.size, 1));
  }

  deadlineOf(entry: Ref): number {
    return this.slots.timeAt(slotOf(this.heap, entry));
  }

  /** The entry must have a tag. */
  set(entry: Ref, deadline: number): void {
    let slot = tagOf(this.heap, entry);
    if (slot === 0) {
      this.slots.reserve(this.size + 2);
      slot = ++this.size;
    }
    this.settle(slot, entry, deadline);
  }

  delete(entry: Ref): void {
    const slot = slotOf(this.heap, entry);
    if (slot === 0) return;
    setTag(this.heap, entry, 0);
    const last = this.size--;
    if (slot !== last) this.settle(slot, this.slots.refAt(last), this.slots.timeAt(last));
    this.slots.trim(this.size + 1);
  }

  /** Follows an entry to its new block. */
  moved(entry: Ref): void {
    const slot = slotOf(this.heap, entry);
    if (slot !== 0) this.slots.setRef(slot, entry);
  }

  /** The number of deadlines before `time`, in as many steps. */
  countBefore(time: number, slot = 1): number {
    if (slot > this.size || this.slots.timeAt(slot) >= time) return 0;
    return 1 + this.countBefore(time, slot * 2) + this.countBefore(time, slot * 2 + 1);
  }

  memoryUsage(): number {
    return OBJECT_BYTES + this.slots.byteLength;
  }

  release(): void {
    this.slots.release();
    this.heap.account(-OBJECT_BYTES, -OBJECT_BYTES);
  }

  check(): void {
    const { slots } = this;
    slots.check();
    for (let slot = 1; slot <= this.size; slot++) {
      invariant(tagOf(this.heap, this.slots.refAt(slot)) === slot, 'an entry knows its slot');
      invariant(
        slot === 1 || slots.timeAt(slot >> 1) <= slots.timeAt(slot),
        'no deadline precedes its parent',
      );
    }
  }

  /** Fills the hole at `slot`, moving it up or down to where the deadline belongs. */
  private settle(slot: number, entry: Ref, deadline: number): void {
    const { slots, size } = this;
    for (let parent = slot >> 1; parent > 0 && slots.timeAt(parent) > deadline; parent = slot >> 1) {
      this.place(slot, slots.refAt(parent), slots.timeAt(parent));
      slot = parent;
    }
    for (let child = slot * 2; child <= size; child = slot * 2) {
      if (child < size && slots.timeAt(child + 1) < slots.timeAt(child)) child++;
      if (slots.timeAt(child) >= deadline) break;
      this.place(slot, slots.refAt(child), slots.timeAt(child));
      slot = child;
    }
    this.place(slot, entry, deadline);
  }

  private place(slot: number, entry: Ref, deadline: number): void {
    this.slots.setRef(slot, entry);
    this.slots.setTime(slot, deadline);
    setTag(this.heap, entry, slot);
  }
}
