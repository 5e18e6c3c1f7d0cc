import type { Int64 } from '@russet/bytes/internals';
import type { Sample } from '../chunks/chunk';
import { minus } from '../time';

/**
 * The area under the line through a bucket's samples, for a time-weighted average. The line is drawn out to each
 * edge of the bucket beyond which a sample is known.
 */
export class Area {
  area = 0;
  /** The sample that was met last. */
  time: Int64 = 0;
  value = 0;
  /** The bucket's edges, in the order of the walk. */
  entry: Int64 = 0;
  exit: Int64 = 0;
  /** What the area covers so far. */
  firstTime: Int64 = 0;
  lastTime: Int64 = 0;
  hasPrevious = false;
  count = 0;

  constructor(private readonly isReversed: boolean) {}

  /** `previous` is the sample that the walk met before the bucket. */
  open(start: Int64, end: Int64, previous: Sample | undefined): void {
    this.entry = this.isReversed ? end : start;
    this.exit = this.isReversed ? start : end;
    this.hasPrevious = previous !== undefined;
    this.time = previous?.time ?? 0;
    this.value = previous?.value ?? 0;
    this.area = this.count = this.firstTime = this.lastTime = 0;
  }

  add(time: Int64, value: number): void {
    if (Number.isNaN(value)) return;
    if (this.count++ > 0) this.area += ((this.value + value) * this.between(this.time, time)) / 2;
    else if (this.hasPrevious)
      this.area += ((this.heightAt(this.entry, time, value) + value) * this.between(this.entry, time)) / 2;
    if (this.count === 1) this.firstTime = this.hasPrevious ? this.entry : time;
    this.time = this.lastTime = time;
    this.value = value;
  }

  /** `next` is the sample that the walk meets after the bucket. */
  average(next?: Sample): number {
    if (this.count === 0) return Number.NaN;
    let { area, lastTime } = this;
    if (next !== undefined && !Number.isNaN(next.value)) {
      lastTime = this.exit;
      area +=
        ((this.heightAt(lastTime, next.time, next.value) + this.value) * this.between(this.time, lastTime)) /
        2;
    }
    const width = Math.abs(Number(minus(lastTime, this.firstTime)));
    return width === 0 ? this.value : area / width;
  }

  /** Of the line from the last sample to another. */
  private heightAt(edge: Int64, time: Int64, value: number): number {
    const other = { time, value };
    return this.isReversed ? heightAt(edge, other, this) : heightAt(edge, this, other);
  }

  private between(met: Int64, then: Int64): number {
    return this.isReversed ? span(then, met) : span(met, then);
  }
}

export function heightAt(time: Int64, before: Sample, after: Sample): number {
  return (
    before.value + (span(before.time, time) * (after.value - before.value)) / span(before.time, after.time)
  );
}

/** Unsigned, as in Redis. That shows when a filter has left out a sample at the end of the range. */
function span(from: Int64, to: Int64): number {
  const length = Number(minus(to, from));
  return length < 0 ? length + 2 ** 64 : length;
}
