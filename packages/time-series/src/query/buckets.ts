import { type Int64, narrow } from '@russet/bytes/internals';
import type { Cursor, Sample } from '../chunks/chunk';
import { bucketStart, END_OF_TIME, earlier, type Grid, later, minus, plus } from '../time';
import { Area, heightAt } from './area';
import { Neighbours, neighbour, type Readable, type Span, select } from './selection';
import { type Aggregator, Tally } from './tally';

/** For one query, over all of its series. Nothing else bounds them: two samples can be 2^63 buckets apart. */
export const MAX_EMPTY_BUCKETS = 10_000_000;

export class TooManyBucketsError extends RangeError {
  override name = 'TooManyBucketsError';

  constructor() {
    super(`EMPTY would report more than ${MAX_EMPTY_BUCKETS} empty buckets`);
  }
}

export interface Aggregation extends Grid {
  aggregators: readonly Aggregator[];
  /** Which time stands for a bucket. */
  stamp: 'start' | 'mid' | 'end';
  /** Set if empty buckets are reported: how many more may be. */
  empty: { left: number } | undefined;
}

/** The buckets of a span. `value` is that of the first aggregator. */
export class Buckets implements Cursor {
  time: Int64 = 0;
  value = 0;
  private readonly source: Cursor;
  private hasSample: boolean;
  private readonly tally = new Tally();
  private readonly area: Area | undefined;
  private readonly stampOffset: Int64;
  private weighted = Number.NaN;
  /** The sample with which the bucket before ended. */
  private previous: Sample | undefined = undefined;
  /** The start of the bucket after the one that was read last. */
  private start: Int64 = 0;
  private emptyLeft = 0;
  /** The samples on both sides of the empty buckets. */
  private line: [Sample, Sample] | undefined = undefined;
  private neighbours: Neighbours | undefined = undefined;

  /** No more than `wanted` buckets will be read. */
  constructor(
    private readonly series: Readable,
    private readonly span: Span,
    private readonly aggregation: Aggregation,
    private wanted: number,
  ) {
    const { aggregators, duration, stamp } = aggregation;
    const { from, to, isReversed } = span;
    this.source = select(series, span);
    this.hasSample = this.source.next();
    this.stampOffset = stamp === 'start' ? 0 : stamp === 'end' ? duration : narrow(BigInt(duration) / 2n);
    this.area = aggregators.includes('twa') ? new Area(isReversed) : undefined;
    if (this.area === undefined || from > to) return;
    const { time } = this.source;
    if (this.hasSample) this.previous = neighbour(series, isReversed ? plus(time, 1) : time, !isReversed);
    this.start = bucketStart(isReversed ? to : from, aggregation);
    this.findGap(true);
  }

  next(): boolean {
    const { aggregators, empty } = this.aggregation;
    do {
      this.tally.reset();
      if (this.emptyLeft > 0) this.passEmpty();
      else if (this.hasSample) this.fill();
      else return false;
    } while (empty === undefined && !this.hasValues());
    this.value = this.result(aggregators[0]);
    return true;
  }

  result(aggregator: Aggregator): number {
    return aggregator === 'twa' ? this.weighted : this.tally.result(aggregator);
  }

  private hasValues(): boolean {
    for (const aggregator of this.aggregation.aggregators)
      if (this.tally.hasValuesFor(aggregator)) return true;
    return false;
  }

  private fill(): void {
    const { source, tally, area, aggregation } = this;
    const { isReversed } = this.span;
    const start = bucketStart(source.time, aggregation);
    const end = plus(start, aggregation.duration);
    this.start = start;
    area?.open(this.entry, this.exit, this.previous);
    let time: Int64;
    do {
      time = source.time;
      tally.add(source.value);
      area?.add(time, source.value);
      this.hasSample = source.next();
    } while (this.hasSample && (isReversed ? source.time >= start : source.time < end));
    if (area !== undefined) this.weigh(area, time);
    this.advance();
    this.findGap(!this.hasSample);
  }

  private weigh(area: Area, lastTime: Int64): void {
    const { isReversed } = this.span;
    this.previous = area.count > 0 ? { time: area.time, value: area.value } : undefined;
    if (area.count > 0) {
      const beyond = isReversed ? lastTime : plus(lastTime, 1);
      this.weighted = area.average(this.hasSample ? this.source : neighbour(this.series, beyond, isReversed));
    } else if (this.aggregation.empty !== undefined) {
      this.findLine();
      this.weighEmpty();
    } else {
      this.weighted = Number.NaN;
    }
  }

  private passEmpty(): void {
    this.emptyLeft--;
    if (this.area !== undefined) this.weighEmpty();
    this.advance();
  }

  private weighEmpty(): void {
    const { line } = this;
    this.weighted = line ? (heightAt(this.entry, ...line) + heightAt(this.exit, ...line)) / 2 : Number.NaN;
  }

  private advance(): void {
    const { start } = this;
    this.time = earlier(plus(later(start, 0), this.stampOffset), END_OF_TIME);
    this.start = (this.span.isReversed ? minus : plus)(start, this.aggregation.duration);
    this.wanted--;
  }

  /** Counts the empty buckets from `start` on. At an end of the span there are some only on a time-weighted line. */
  private findGap(isAtEnd: boolean): void {
    const { aggregation, area, series, span } = this;
    const { empty, duration } = aggregation;
    if (empty === undefined || (isAtEnd && area === undefined) || this.wanted <= 0) return;
    const lastTime = later(series.samples.last.lastTime, series.latest?.time ?? 0);
    const farEnd = span.isReversed ? span.from : span.to === END_OF_TIME ? lastTime : span.to;
    const stop = bucketStart(this.hasSample ? this.source.time : farEnd, aggregation);
    const distance = span.isReversed ? minus(this.start, stop) : minus(stop, this.start);
    // Redis counts on from 0 after a bucket that would have begun earlier, and so stops one short.
    const isShort = !span.isReversed && this.start > 0 && this.start < duration && this.tally.count > 0;
    const count = Math.min(
      this.wanted,
      Math.round(Number(distance) / Number(duration)) + (this.hasSample || isShort ? 0 : 1),
    );
    if (count <= 0) return;
    if (area !== undefined) this.findLine();
    if (isAtEnd && this.line === undefined) return;
    empty.left -= count;
    if (empty.left < 0) throw new TooManyBucketsError();
    this.emptyLeft = count;
  }

  private findLine(): void {
    this.neighbours ??= new Neighbours(this.series, this.entry, this.span.isReversed);
    this.line = this.neighbours.around(this.entry);
  }

  /** The part of the bucket at `start` that is within the span. */
  private get entry(): Int64 {
    return later(this.start, this.span.from);
  }

  private get exit(): Int64 {
    return earlier(plus(this.start, this.aggregation.duration), this.span.to);
  }
}
