import type { Int64 } from '@russet/bytes/internals';
import type { Cursor } from './chunk';
import type { ChunkList } from './chunk-list';

/** The samples from one time to another, both included. */
export function cursorOver(list: ChunkList, from: Int64, to: Int64, isReversed: boolean): Cursor {
  const { lastTime } = list.last;
  // An open end is a bigint, which would slow every comparison.
  return new (isReversed ? BackwardCursor : ForwardCursor)(list, from, to > lastTime ? lastTime : to);
}

class ForwardCursor implements Cursor {
  time: Int64 = 0;
  value = 0;
  private index: number;
  private reader: Cursor;

  constructor(
    private readonly list: ChunkList,
    private readonly from: Int64,
    private readonly to: Int64,
  ) {
    const index = list.indexOf(from);
    this.index = list.chunks[index].lastTime < from ? Math.min(index + 1, list.chunks.length - 1) : index;
    this.reader = list.chunks[this.index].reader();
  }

  next(): boolean {
    if (this.from > this.to) return false;
    for (;;) {
      const { reader } = this;
      while (reader.next()) {
        if (reader.time < this.from) continue;
        this.time = reader.time;
        this.value = reader.value;
        return reader.time <= this.to;
      }
      if (this.index === this.list.chunks.length - 1) return false;
      this.reader = this.list.chunks[++this.index].reader();
    }
  }
}

/** A compressed chunk can only be read from its start, so each is read whole and then handed out backwards. */
class BackwardCursor implements Cursor {
  time: Int64 = 0;
  value = 0;
  private index: number;
  private readonly times: Int64[] = [];
  private readonly values: number[] = [];
  private left = 0;

  constructor(
    private readonly list: ChunkList,
    private readonly from: Int64,
    private readonly to: Int64,
  ) {
    this.index = list.indexOf(to);
  }

  next(): boolean {
    const { times, values, from, to } = this;
    while (this.left === 0) {
      if (this.index < 0 || this.list.chunks[this.index].lastTime < from) return false;
      for (const reader = this.list.chunks[this.index--].reader(); reader.next() && reader.time <= to; ) {
        if (reader.time < from) continue;
        times[this.left] = reader.time;
        values[this.left++] = reader.value;
      }
    }
    this.time = times[--this.left];
    this.value = values[this.left];
    return true;
  }
}
