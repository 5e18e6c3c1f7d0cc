import { allocating } from '@russet/bytes/internals';
import { backedSize } from '../backed-size';
import type { Pending, PendingList } from './pending';

const GROWTH = 8;
const NO_NUMBERS = new Int32Array(0);
const NO_TIMES = new Float64Array(0);

function grown<List extends Int32Array | Float64Array>(list: List, larger: () => List): List {
  const copy = allocating(larger);
  copy.set(list);
  return copy;
}

/**
 * Sorts a group's pending entries by delivery time, one step for each that is added and one for each that is
 * taken. They come in runs of ascending times, usually a single one, and a binary heap merges the runs.
 */
export class AgeOrder {
  private arrived = NO_NUMBERS;
  private count = 0;
  private lastTime = Number.POSITIVE_INFINITY;
  // The heap: for each run, the position in `arrived` of its next entry, and that entry's time.
  private positions = NO_NUMBERS;
  private times = NO_TIMES;
  private runs = 0;

  constructor(
    private readonly pending: PendingList,
    private readonly stated: number,
  ) {}

  add(entry: Pending, time: number): void {
    const { count } = this;
    if (count === this.arrived.length) {
      this.arrived = grown(this.arrived, () => new Int32Array(backedSize(this.stated, count + 1, GROWTH)));
    }
    this.arrived[this.count++] = entry;
    if (time < this.lastTime) this.addRun(count, time);
    this.lastTime = time;
  }

  /** The oldest of those left; among equals, the first added. Nothing may be added after it. */
  take(): Pending {
    const position = this.positions[0];
    const next = position + 1;
    const time = next < this.count ? this.pending.deliveredAt(this.arrived[next]) : Number.NEGATIVE_INFINITY;
    if (time >= this.times[0]) this.sink(next, time);
    else this.sink(this.positions[--this.runs], this.times[this.runs]);
    return this.arrived[position];
  }

  private addRun(position: number, time: number): void {
    if (this.runs === this.times.length) {
      const size = backedSize(this.stated, this.runs + 1, GROWTH);
      this.positions = grown(this.positions, () => new Int32Array(size));
      this.times = grown(this.times, () => new Float64Array(size));
    }
    let slot = this.runs++;
    for (let parent = (slot - 1) >> 1; slot > 0 && this.times[parent] > time; parent = (slot - 1) >> 1) {
      this.place(slot, this.positions[parent], this.times[parent]);
      slot = parent;
    }
    this.place(slot, position, time);
  }

  /** Puts a run in place of the first, and moves it down to where it belongs. */
  private sink(position: number, time: number): void {
    const { positions, times, runs } = this;
    let slot = 0;
    for (let child = 1; child < runs; child = slot * 2 + 1) {
      if (child + 1 < runs && this.precedes(child + 1, positions[child], times[child])) child++;
      if (!this.precedes(child, position, time)) break;
      this.place(slot, positions[child], times[child]);
      slot = child;
    }
    this.place(slot, position, time);
  }

  private precedes(slot: number, position: number, time: number): boolean {
    return this.times[slot] < time || (this.times[slot] === time && this.positions[slot] < position);
  }

  private place(slot: number, position: number, time: number): void {
    this.positions[slot] = position;
    this.times[slot] = time;
  }
}
