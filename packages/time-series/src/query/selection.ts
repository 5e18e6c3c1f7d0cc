import type { Int64 } from '@russet/bytes/internals';
import type { Cursor, Sample } from '../chunks/chunk';
import type { ChunkList } from '../chunks/chunk-list';
import { cursorOver } from '../chunks/cursor';
import { END_OF_TIME, earlier, later, minus } from '../time';

/** What a query can see of a series. */
export interface Readable {
  readonly samples: ChunkList;
  /** Earlier samples are past their retention. */
  readonly horizon: Int64;
  /** The open bucket of a compaction, if it is wanted. It counts as the last sample. */
  readonly latest?: Sample | undefined;
}

export interface Span {
  from: Int64;
  to: Int64;
  isReversed: boolean;
  times?: { all: Set<Int64>; first: Int64; last: Int64 } | undefined;
  values?: { min: number; max: number } | undefined;
}

export function select(series: Readable, span: Span): Cursor {
  const { from, to, isReversed, times, values } = span;
  const first = later(later(from, series.horizon), times?.first ?? 0);
  const stored = cursorOver(series.samples, first, earlier(to, times?.last ?? to), isReversed);
  const latest = reachedLatest(series, span);
  const extra = latest && isWithin(latest, span) ? latest : undefined;
  return extra || times || values ? new Selection(stored, span, extra) : stored;
}

/** The open bucket, if the span goes beyond the closed ones. */
export function reachedLatest({ samples, latest }: Readable, { to }: Span): Sample | undefined {
  return latest && to > samples.last.lastTime ? latest : undefined;
}

export function isWithin({ time }: Sample, { from, to }: Span): boolean {
  return time >= from && time <= to;
}

class Selection implements Cursor {
  time: Int64 = 0;
  value = 0;
  private hasEnded = false;

  constructor(
    private readonly stored: Cursor,
    private readonly span: Span,
    private extra: Sample | undefined,
  ) {}

  next(): boolean {
    const { times, values } = this.span;
    for (let sample = this.take(); sample !== undefined; sample = this.take()) {
      const { time, value } = sample;
      if (times?.all.has(time) === false || (values && !(value >= values.min && value <= values.max)))
        continue;
      this.time = time;
      this.value = value;
      return true;
    }
    return false;
  }

  private take(): Sample | undefined {
    const { extra } = this;
    if (!this.hasEnded && !(extra && this.span.isReversed)) {
      if (this.stored.next()) return this.stored;
      this.hasEnded = true;
    }
    this.extra = undefined;
    return extra;
  }
}

/** The nearest sample with a number for its value: before `time`, or else at or after it. */
export function neighbour(series: Readable, time: Int64, isBefore: boolean): Sample | undefined {
  return nextNumber(awayFrom(series, time, isBefore));
}

/** The two neighbours of a time that moves one way. */
export class Neighbours {
  private behind: Sample | undefined;
  private ahead: Sample | undefined;
  private readonly cursor: Cursor;

  constructor(
    series: Readable,
    time: Int64,
    private readonly isReversed: boolean,
  ) {
    this.behind = neighbour(series, time, !isReversed);
    this.cursor = awayFrom(series, time, isReversed);
    this.ahead = nextNumber(this.cursor);
  }

  /** Undefined unless there is one on each side. */
  around(time: Int64): [before: Sample, after: Sample] | undefined {
    while (this.ahead !== undefined && this.ahead.time < time !== this.isReversed) {
      this.behind = this.ahead;
      this.ahead = nextNumber(this.cursor);
    }
    const { behind, ahead } = this;
    return behind && ahead && (this.isReversed ? [ahead, behind] : [behind, ahead]);
  }
}

function awayFrom(series: Readable, time: Int64, isReversed: boolean): Cursor {
  return select(
    series,
    isReversed ? { from: 0, to: minus(time, 1), isReversed } : { from: time, to: END_OF_TIME, isReversed },
  );
}

function nextNumber(cursor: Cursor): Sample | undefined {
  while (cursor.next()) if (!Number.isNaN(cursor.value)) return { time: cursor.time, value: cursor.value };
  return undefined;
}
