import { Heap, type Int64, narrow } from '@russet/bytes/internals';
import type { Cursor, Sample } from './chunks/chunk';
import { ChunkList } from './chunks/chunk-list';
import { describeSeries, type TimeSeriesDescription } from './describe';
import { Buckets, MAX_EMPTY_BUCKETS } from './query/buckets';
import { type Span, select } from './query/selection';
import { AGGREGATORS, type Aggregator } from './query/tally';
import { Rule } from './rule';
import {
  CHUNK_SIZES,
  DEFAULT_CHUNK_SIZE,
  DUPLICATE_POLICIES,
  type DuplicatePolicy,
  isChunkSize,
  type Links,
  Series,
} from './series';
import { END_OF_TIME } from './time';

export interface TimeSeriesOptions {
  /** How long before the last sample the others are kept. By default 0: for ever. */
  retention?: Int64;
  /** By default true. */
  compressed?: boolean;
  /** In bytes; by default 4096. */
  chunkSize?: number;
  /** For a second sample at one time; by default `block`. */
  duplicates?: DuplicatePolicy;
}

/** Both ends are included. */
export interface RangeOptions {
  from?: Int64;
  to?: Int64;
  reverse?: boolean;
}

export interface BucketOptions {
  /** A time at which a bucket starts; by default 0. */
  align?: Int64;
  /** Also gives the buckets without samples that lie between others. */
  empty?: boolean;
}

/** Numbers in order of time. A time is a whole number from 0 to 2^63 - 1, and a bigint beyond 2^53. */
export class TimeSeries implements Iterable<Sample> {
  private readonly series: Series<TimeSeries>;
  private readonly duplicates: DuplicatePolicy;
  private version = 0;

  constructor(options: TimeSeriesOptions = {}) {
    const {
      retention = 0,
      compressed = true,
      chunkSize = DEFAULT_CHUNK_SIZE,
      duplicates = 'block',
    } = options;
    if (!isChunkSize(chunkSize)) throw new RangeError(`chunkSize must be ${CHUNK_SIZES}`);
    this.duplicates = oneOf(DUPLICATE_POLICIES, duplicates);
    this.series = new Series(new ChunkList(new Heap(), compressed, chunkSize));
    this.series.retention = checked(retention, 'retention');
  }

  /** The number of samples within the retention. */
  get size(): number {
    return this.series.retained.count;
  }

  get last(): Sample | undefined {
    return this.series.last;
  }

  /** False if the sample is older than the retention, or the policy refuses it as a duplicate. */
  add(time: Int64, value: number, duplicates = this.duplicates): boolean {
    if (typeof value !== 'number') throw new TypeError(`A value must be a number, not ${typeof value}`);
    this.version++;
    const outcome = this.series.add(
      checked(time, 'A time'),
      value,
      oneOf(DUPLICATE_POLICIES, duplicates),
      TimeSeries.links,
    );
    return outcome === 'added' || outcome === 'ignored';
  }

  /** Both ends are included. Returns the number of samples that went. */
  delete(from: Int64, to: Int64 = from): number {
    const { series } = this;
    const span = spanOf({ from, to });
    if (!series.mayDeleteFrom(span.from, series.rules))
      throw new RangeError(
        'A compaction cannot be worked out again from samples that are past the retention',
      );
    this.version++;
    return series.delete(span.from, span.to, TimeSeries.links);
  }

  range(options: RangeOptions = {}): IterableIterator<Sample> {
    const span = spanOf(options);
    return this.walk(() => select(this.series, span));
  }

  /** One sample for each bucket, at its start. */
  aggregate(
    aggregator: Aggregator,
    duration: Int64,
    options: RangeOptions & BucketOptions = {},
  ): IterableIterator<Sample> {
    const span = spanOf(options);
    const aggregation = {
      aggregators: [oneOf(AGGREGATORS, aggregator)],
      duration: checked(duration, 'A duration', 1),
      align: checked(options.align ?? 0, 'align'),
      stamp: 'start' as const,
      empty: options.empty ? { left: MAX_EMPTY_BUCKETS } : undefined,
    };
    return this.walk(() => new Buckets(this.series, span, aggregation, Number.POSITIVE_INFINITY));
  }

  /** A new series that gets each bucket of this one from now on, when a sample of a later bucket arrives. */
  compaction(
    aggregator: Aggregator,
    duration: Int64,
    options: TimeSeriesOptions & Pick<BucketOptions, 'align'> = {},
  ): TimeSeries {
    if (this.series.source !== undefined) throw new TypeError('A compaction cannot have compactions');
    const target = new TimeSeries(options);
    const rule = new Rule(
      target,
      oneOf(AGGREGATORS, aggregator),
      checked(duration, 'A duration', 1),
      checked(options.align ?? 0, 'align'),
    );
    this.series.rules = [...this.series.rules, rule];
    target.series.source = this;
    return target;
  }

  [Symbol.iterator](): IterableIterator<Sample> {
    return this.range();
  }

  describe(): TimeSeriesDescription {
    return describeSeries(this.series);
  }

  check(): void {
    this.series.check();
  }

  private static readonly links: Links<TimeSeries> = {
    holds: () => true,
    target({ target }) {
      target.version++;
      return target.series;
    },
    isTarget: ({ source }) => source !== undefined,
  };

  private *walk(open: () => Cursor): IterableIterator<Sample> {
    const { version } = this;
    for (const cursor = open(); cursor.next(); ) {
      yield { time: cursor.time, value: cursor.value };
      if (version !== this.version) throw new Error('The series changed while it was being read');
    }
  }
}

function spanOf({ from = 0, to = END_OF_TIME, reverse = false }: RangeOptions): Span {
  return { from: checked(from, 'from'), to: checked(to, 'to'), isReversed: reverse };
}

function checked(time: Int64, name: string, least = 0): Int64 {
  if (Number.isSafeInteger(time) && time >= least) return Number(time) + 0;
  if (typeof time === 'bigint' && time >= least && time <= END_OF_TIME) return narrow(time);
  throw new RangeError(
    `${name} must be a whole number from ${least} to 2^63 - 1, as a bigint beyond 2^53, not ${String(time)}`,
  );
}

function oneOf<Name extends string>(names: readonly Name[], name: Name): Name {
  if (names.includes(name)) return name;
  throw new RangeError(`Expected one of ${names.join(', ')}, not ${String(name)}`);
}
