import { allocating, type Heap, type Int64, type Ref } from '@russet/bytes/internals';

const NO_TIMES: Float64Array = new Float64Array(0);
const NO_ENTRIES: Int32Array = new Int32Array(0);
const MIN_CAPACITY = 8;
const SLOT_BYTES = 12;

/**
 * The deadlines of one key table, dense and in no order. Each entry knows its slot, so every operation is
 * O(1), and active expiry reads a million deadlines in about a millisecond without touching a key.
 */
export class Deadlines {
  count = 0;
  times = NO_TIMES;
  entries = NO_ENTRIES;
  /** No deadline is earlier. A sweep raises it again. */
  earliest = Number.POSITIVE_INFINITY;
  /** The deadlines that a double cannot hold, by slot. */
  private exact: Map<number, bigint> | undefined = undefined;

  constructor(private readonly heap: Heap) {}

  /** Makes sure that the next `add` cannot fail. */
  reserve(): void {
    if (this.count === this.times.length) this.setCapacity(Math.max(MIN_CAPACITY, this.count * 2));
  }

  add(entry: Ref): number {
    this.entries[this.count] = entry;
    return this.count++;
  }

  get(slot: number): Int64 {
    return this.exact?.get(slot) ?? this.times[slot];
  }

  set(slot: number, deadline: Int64): void {
    const time = Number(deadline);
    this.times[slot] = time;
    if (time < this.earliest) this.earliest = time;
    if (typeof deadline === 'number') this.exact?.delete(slot);
    else this.exact = (this.exact ?? new Map()).set(slot, deadline);
  }

  /** Fills the slot with the last one, and returns the entry that moved there, or 0. */
  remove(slot: number): Ref {
    const last = --this.count;
    const moved = slot === last ? 0 : this.entries[last];
    this.entries[slot] = moved;
    if (moved !== 0) this.set(slot, this.get(last));
    this.exact?.delete(last);
    return moved;
  }

  /** Gives back room after many removals. */
  trim(): void {
    if (this.times.length > Math.max(MIN_CAPACITY, this.count * 4)) this.setCapacity(this.count * 2);
  }

  release(): void {
    this.count = 0;
    this.setCapacity(0);
  }

  private setCapacity(capacity: number): void {
    const [times, entries] = allocating(
      () => [new Float64Array(capacity), new Int32Array(capacity)] as const,
    );
    times.set(this.times.subarray(0, this.count));
    entries.set(this.entries.subarray(0, this.count));
    this.heap.account(-this.times.length * SLOT_BYTES);
    this.heap.account(capacity * SLOT_BYTES);
    this.times = times;
    this.entries = entries;
  }
}
