import type { Int64 } from '@russet/bytes/internals';
import type { Cursor } from '../chunks/chunk';
import { type Reducer, Tally } from './tally';

/** Several forward cursors as one, with the values at each time reduced to one. */
export class Merge implements Cursor {
  time: Int64 = 0;
  value = 0;
  private readonly tally = new Tally();
  /** A binary heap, with the earliest first. The way it breaks ties gives sums the same last digits as in Redis. */
  private readonly queue: Cursor[] = [];

  constructor(
    cursors: Cursor[],
    private readonly reducer: Reducer,
  ) {
    for (const cursor of cursors) this.offer(cursor);
  }

  next(): boolean {
    const { queue, tally, reducer } = this;
    if (queue.length === 0) return false;
    const { time } = queue[0];
    tally.reset();
    while (queue.length > 0 && queue[0].time === time) {
      const cursor = this.poll();
      tally.add(cursor.value);
      this.offer(cursor);
    }
    this.time = time;
    this.value = reducer === 'sum' && tally.count === 0 ? Number.NaN : tally.result(reducer);
    return true;
  }

  private offer(cursor: Cursor): void {
    if (!cursor.next()) return;
    const { queue } = this;
    let at = queue.length;
    for (; at > 0 && cursor.time < queue[(at - 1) >> 1].time; at = (at - 1) >> 1)
      queue[at] = queue[(at - 1) >> 1];
    queue[at] = cursor;
  }

  private poll(): Cursor {
    const { queue } = this;
    const first = queue[0];
    const moved = queue.pop() as Cursor;
    let at = 0;
    for (let child = 1; child < queue.length; child = at * 2 + 1) {
      if (child + 1 < queue.length && queue[child + 1].time <= queue[child].time) child++;
      if (moved.time < queue[child].time) break;
      queue[at] = queue[child];
      at = child;
    }
    if (queue.length > 0) queue[at] = moved;
    return first;
  }
}
