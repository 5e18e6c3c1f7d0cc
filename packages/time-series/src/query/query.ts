import type { Heap } from '@russet/bytes/internals';
import type { Cursor } from '../chunks/chunk';
import { ChunkList } from '../chunks/chunk-list';
import { cursorOver } from '../chunks/cursor';
import { DEFAULT_CHUNK_SIZE } from '../series';
import { END_OF_TIME } from '../time';
import { type Aggregation, Buckets } from './buckets';
import { Merge } from './merge';
import { isWithin, type Readable, reachedLatest, type Span, select } from './selection';
import type { Reducer } from './tally';

export interface Query extends Span {
  /** The reader stops after this many rows. */
  count: number;
  aggregation: Aggregation | undefined;
}

const NO_ROWS: Cursor = { time: 0, value: 0, next: () => false };

export function rowsOf(series: Readable, query: Query): Cursor {
  const { aggregation, count, isReversed, times, values } = query;
  const latest = isReversed ? reachedLatest(series, query) : undefined;
  // Redis begins such a walk at the open bucket, and ends it there if that is out of range.
  if (latest && !isWithin(latest, query) && (times || (aggregation && !values))) return NO_ROWS;
  return aggregation ? new Buckets(series, query, aggregation, count) : select(series, query);
}

/** Each series is read forwards, whichever way the rows are wanted. A reversed result is first kept in `heap`. */
export function reducedRows(
  group: Readable[],
  query: Query,
  reducer: Reducer,
  read: (rows: Cursor) => void,
  heap: Heap,
): void {
  const forwards = query.isReversed
    ? { ...query, isReversed: false, count: Number.POSITIVE_INFINITY }
    : query;
  const rows = new Merge(
    group.map((series) => rowsOf(series, forwards)),
    reducer,
  );
  if (!query.isReversed) {
    read(rows);
    return;
  }
  const kept = new ChunkList(heap, true, DEFAULT_CHUNK_SIZE);
  try {
    while (rows.next()) kept.append(rows.time, rows.value);
    read(cursorOver(kept, 0, END_OF_TIME, true));
  } finally {
    kept.release(Number.POSITIVE_INFINITY);
  }
}
