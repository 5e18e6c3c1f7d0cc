import { allocating, type Heap, invariant, type Ref } from '@russet/bytes/internals';
import { setTag, tagOf } from '../dict';

/** The deadline of a field that has none: later than any other. */
export const NO_DEADLINE = Number.POSITIVE_INFINITY;

/** The latest Unix time in milliseconds that Redis lets a field expire at. */
export const MAX_FIELD_DEADLINE = 2 ** 46 - 1;

const MIN_SLOTS = 4;
/** What the queue and its two arrays take in V8, apart from their contents. */
const OBJECT_BYTES = 500;

/**
 * A binary min-heap of dict entries by deadline. Slots count from 1, and an entry's tag is its slot,
 * so an entry without a deadline keeps the tag 0 and costs nothing.
 *
 *     slot:       0    1          2, 3       4 ... size
 *     deadlines:  ∞  | earliest | children | ...
 *     entries:    0  | its ref  | ...
 */
export class DeadlineQueue {
  size = 0;
  private deadlines = new Float64Array(0);
  private entries = new Int32Array(0);

  constructor(private readonly heap: Heap) {
    heap.account(OBJECT_BYTES, OBJECT_BYTES);
    this.resize(MIN_SLOTS);
    this.deadlines[0] = NO_DEADLINE;
  }

  /** The entry with the earliest deadline, or 0. */
  get first(): Ref {
    return this.entries[Math.min(this.size, 1)];
  }

  get earliest(): number {
    return this.deadlines[Math.min(this.size, 1)];
  }

  deadlineOf(entry: Ref): number {
    return this.deadlines[tagOf(this.heap, entry)];
  }

  set(entry: Ref, deadline: number): void {
    let slot = tagOf(this.heap, entry);
    if (slot === 0) {
      if (this.size + 1 === this.entries.length) this.resize(this.entries.length * 2);
      slot = ++this.size;
    }
    this.settle(slot, entry, deadline);
  }

  delete(entry: Ref): void {
    const slot = tagOf(this.heap, entry);
    if (slot === 0) return;
    setTag(this.heap, entry, 0);
    const last = this.size--;
    if (slot !== last) this.settle(slot, this.entries[last], this.deadlines[last]);
    const slots = this.entries.length;
    if (slots > MIN_SLOTS && this.size < slots / 4) this.resize(slots / 2);
  }

  /** Follows an entry to its new block. */
  moved(entry: Ref): void {
    const slot = tagOf(this.heap, entry);
    if (slot !== 0) this.entries[slot] = entry;
  }

  /** The number of deadlines before `time`, in as many steps. */
  countBefore(time: number, slot = 1): number {
    if (slot > this.size || this.deadlines[slot] >= time) return 0;
    return 1 + this.countBefore(time, slot * 2) + this.countBefore(time, slot * 2 + 1);
  }

  memoryUsage(): number {
    return OBJECT_BYTES + this.deadlines.byteLength + this.entries.byteLength;
  }

  release(): void {
    this.heap.account(-this.memoryUsage(), -OBJECT_BYTES);
  }

  check(): void {
    const { deadlines } = this;
    for (let slot = 1; slot <= this.size; slot++) {
      invariant(tagOf(this.heap, this.entries[slot]) === slot, 'an entry knows its slot');
      invariant(slot === 1 || deadlines[slot >> 1] <= deadlines[slot], 'no deadline precedes its parent');
    }
  }

  /** Fills the hole at `slot`, moving it up or down to where the deadline belongs. */
  private settle(slot: number, entry: Ref, deadline: number): void {
    const { deadlines, entries, size } = this;
    for (let parent = slot >> 1; parent > 0 && deadlines[parent] > deadline; parent = slot >> 1) {
      this.place(slot, entries[parent], deadlines[parent]);
      slot = parent;
    }
    for (let child = slot * 2; child <= size; child = slot * 2) {
      if (child < size && deadlines[child + 1] < deadlines[child]) child++;
      if (deadlines[child] >= deadline) break;
      this.place(slot, entries[child], deadlines[child]);
      slot = child;
    }
    this.place(slot, entry, deadline);
  }

  private place(slot: number, entry: Ref, deadline: number): void {
    this.entries[slot] = entry;
    this.deadlines[slot] = deadline;
    setTag(this.heap, entry, slot);
  }

  private resize(slots: number): void {
    const deadlines = allocating(() => new Float64Array(slots));
    const entries = allocating(() => new Int32Array(slots));
    deadlines.set(this.deadlines.subarray(0, slots));
    entries.set(this.entries.subarray(0, slots));
    this.release();
    this.deadlines = deadlines;
    this.entries = entries;
    this.heap.account(this.memoryUsage(), OBJECT_BYTES);
  }
}
