import type { Heap, Int64, Ref } from '@russet/bytes/internals';
import { TimedRefs } from '@russet/containers/internals';

/**
 * The deadlines of one key table, dense and in no order. Each entry knows its slot, so every operation is
 * O(1), and active expiry reads a million deadlines in about a millisecond without touching a key.
 */
export class Deadlines {
  count = 0;
  readonly slots: TimedRefs;
  /** No deadline is earlier. A sweep raises it again. */
  earliest = Number.POSITIVE_INFINITY;
  /** The deadlines that a double cannot hold, by slot. */
  private exact: Map<number, bigint> | undefined = undefined;

  constructor(heap: Heap) {
    this.slots = new TimedRefs(heap);
  }

  /** Makes sure that the next `add` cannot fail. */
  reserve(): void {
    this.slots.reserve(this.count + 1);
  }

  add(entry: Ref): number {
    this.slots.setRef(this.count, entry);
    return this.count++;
  }

  get(slot: number): Int64 {
    return this.exact?.get(slot) ?? this.slots.timeAt(slot);
  }

  set(slot: number, deadline: Int64): void {
    const time = Number(deadline);
    this.slots.setTime(slot, time);
    if (time < this.earliest) this.earliest = time;
    if (typeof deadline === 'number') this.exact?.delete(slot);
    else this.exact = (this.exact ?? new Map()).set(slot, deadline);
  }

  /** Fills the slot with the last one, and returns the entry that moved there, or 0. */
  remove(slot: number): Ref {
    const last = --this.count;
    const moved = slot === last ? 0 : this.slots.refAt(last);
    this.slots.setRef(slot, moved);
    if (moved !== 0) this.set(slot, this.get(last));
    this.exact?.delete(last);
    return moved;
  }

  /** Gives back room after many removals. */
  trim(): void {
    this.slots.trim(this.count);
  }

  release(): void {
    this.count = 0;
    this.slots.release();
  }
}
