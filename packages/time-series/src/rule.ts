import type { Int64 } from '@russet/bytes/internals';
import type { Sample } from './chunks/chunk';
import { Area } from './query/area';
import { neighbour, type Readable, select } from './query/selection';
import { type Aggregator, Tally } from './query/tally';
import { bucketStart, type Grid, later, minus, plus } from './time';

/** What a bucket of a compaction holds so far. */
export class Bucket {
  readonly tally = new Tally();
  readonly area: Area | undefined;
  /** Whether it is written to the target when it closes. */
  hasValues = false;

  /** `start` is 0 for a bucket that would begin earlier. */
  constructor(
    readonly aggregator: Aggregator,
    public start: Int64,
    public end: Int64,
  ) {
    this.area = aggregator === 'twa' ? new Area(false) : undefined;
  }

  add(time: Int64, value: number): void {
    this.tally.add(value);
    this.area?.add(time, value);
    this.hasValues ||= Number.isNaN(value)
      ? this.tally.hasValuesFor(this.aggregator)
      : this.aggregator !== 'countnan';
  }

  /** `next` is the first sample after the bucket. */
  result(next?: Sample): number {
    const { aggregator } = this;
    return aggregator === 'twa' ? (this.area as Area).average(next) : this.tally.result(aggregator);
  }
}

/** Sums up a series, bucket by bucket, in a target. `Link` is however the owner of the series names another. */
export class Rule<Link> implements Grid {
  /** That of the last sample. The target gets it once a sample of a later bucket arrives. */
  open: Bucket | undefined = undefined;

  constructor(
    public target: Link,
    readonly aggregator: Aggregator,
    readonly duration: Int64,
    readonly align: Int64,
  ) {}

  /** The open bucket as a sample. */
  get latest(): Sample | undefined {
    return this.open && { time: this.open.start, value: this.open.result() };
  }

  /** Takes a sample that is after all others, and gives the bucket that it closes. */
  append(time: Int64, value: number): Sample | undefined {
    const old = this.open;
    if (old !== undefined && time < old.end) {
      old.add(time, value);
      return undefined;
    }
    const bucket = this.bucketAt(time);
    bucket.area?.open(bucket.start, bucket.end, old?.hasValues ? old.area : undefined);
    bucket.tally.last = old?.tally.last ?? Number.NaN;
    bucket.add(time, value);
    this.open = bucket;
    return old?.hasValues ? { time: old.start, value: old.result({ time, value }) } : undefined;
  }

  /** An empty one. */
  bucketAt(time: Int64): Bucket {
    const start = bucketStart(time, this);
    return new Bucket(this.aggregator, later(start, 0), plus(start, this.duration));
  }

  /** Works out the bucket at `time` afresh, from the samples that the series still has. */
  recount(series: Readable, time: Int64): Bucket {
    const bucket = this.bucketAt(time);
    const { start, end, tally } = bucket;
    bucket.area?.open(start, end, neighbour(series, start, true));
    const cursor = select(series, { from: start, to: minus(end, 1), isReversed: false });
    while (cursor.next()) bucket.add(cursor.time, cursor.value);
    // Redis counts every sample here.
    if (this.aggregator === 'countnan') tally.nans += tally.count;
    return bucket;
  }

  /** The same for a closed bucket. Its value is undefined if it has none. */
  recountClosed(series: Readable, time: Int64): { time: Int64; value: number | undefined } {
    const bucket = this.recount(series, time);
    const next = bucket.area && neighbour(series, bucket.end, false);
    return {
      time: bucket.start,
      value: bucket.tally.hasValuesFor(this.aggregator) ? bucket.result(next) : undefined,
    };
  }
}
