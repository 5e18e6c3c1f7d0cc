import { invariant } from '@russet/bytes/internals';
import { LimitError, requireWithin } from '../memory/limits';
import { type Allocator, allocatorOf, type BlockVisitor } from '../memory/region';
import { CENTROID_BYTES, Centroids } from './centroids';
import { cdfOf, quantileOf, trimmedMeanOf } from './estimates';

export interface TDigestOptions {
  /** About twice the number of centroids that are kept; by default 100. */
  compression?: number;
}

export const DEFAULT_COMPRESSION = 100;
export const MAX_COMPRESSION = 1_000_000;

/** The list starts with room for this many, and doubles. */
const FIRST_ROOM = 4;

/**
 * Quantiles of a stream of numbers in little space, most exact at the extremes: Dunning's merging t-digest. Values wait
 * at the end of a list of centroids, and are merged in when the list is full or an estimate is wanted.
 *
 *     | merged centroids, by mean | values and centroids that wait | room |
 */
export class TDigest {
  readonly compression: number;
  /** @internal */
  readonly centroids: Centroids;
  /** @internal */
  merged = 0;
  /** @internal */
  waiting = 0;
  /** @internal */
  mergedWeight = 0;
  /** @internal */
  waitingWeight = 0;
  /** @internal */
  merges = 0;
  /** @internal */
  least = Number.MAX_VALUE;
  /** @internal */
  greatest = -Number.MAX_VALUE;

  constructor(options?: TDigestOptions);
  /** @internal */
  constructor(options: TDigestOptions, allocator: Allocator, room?: number);
  constructor(
    { compression = DEFAULT_COMPRESSION }: TDigestOptions = {},
    allocator = allocatorOf(),
    room = FIRST_ROOM,
  ) {
    this.compression = requireWithin('compression', compression, 1, MAX_COMPRESSION);
    this.centroids = new Centroids(allocator.heap, Math.max(room, FIRST_ROOM) * CENTROID_BYTES);
  }

  /** The number of values added. */
  get size(): number {
    return this.mergedWeight + this.waitingWeight;
  }

  /** NaN while it is empty, like every estimate. */
  get min(): number {
    return this.size > 0 ? this.least : Number.NaN;
  }

  get max(): number {
    return this.size > 0 ? this.greatest : Number.NaN;
  }

  /** @internal The length of the list, in Redis. Values are merged when it has one place left. */
  get capacity(): number {
    return 6 * this.compression + 10;
  }

  /** @internal Redis leaves a lone value waiting. */
  get needsMerging(): boolean {
    return this.waiting > 0 && this.size > 1;
  }

  add(value: number, weight = 1): void {
    if (!Number.isFinite(value))
      throw new RangeError(`A value must be a finite number, not ${String(value)}`);
    this.requireWeight(requireWithin('weight', weight, 1, Number.MAX_SAFE_INTEGER));
    if (this.merged + this.waiting >= this.capacity - 1) this.mergeWaiting();
    this.makeRoom(1);
    this.centroids.set(this.merged + this.waiting++, value, weight);
    this.waitingWeight += weight;
    if (value < this.least) this.least = value;
    if (value > this.greatest) this.greatest = value;
  }

  /** Adds all that another digest holds. */
  merge(source: TDigest): void {
    this.requireWeight(source.size);
    this.mergeWaiting();
    for (const { mean, weight } of source.list()) this.add(mean, weight);
  }

  clear(): void {
    this.centroids.resize(FIRST_ROOM * CENTROID_BYTES);
    this.merged = this.waiting = this.mergedWeight = this.waitingWeight = this.merges = 0;
    this.least = Number.MAX_VALUE;
    this.greatest = -Number.MAX_VALUE;
  }

  /** The value that this fraction of all values is below. */
  quantile(fraction: number): number {
    requireFraction(fraction);
    return this.summarise() ? quantileOf(this, fraction) : this.min;
  }

  /** The fraction of all values that is below this one, with half of those that equal it. */
  cdf(value: number): number {
    if (this.summarise()) return cdfOf(this, value);
    return (Math.sign(value - this.min) + 1) / 2;
  }

  /** The mean of the values between two quantiles. */
  trimmedMean(low: number, high: number): number {
    if (requireFraction(low) >= requireFraction(high)) throw new RangeError('low must be below high');
    return this.summarise() ? trimmedMeanOf(this, low, high) : this.min;
  }

  /** The centroids, by mean. */
  list(): { mean: number; weight: number }[] {
    this.mergeWaiting();
    return this.entries(0, this.merged + this.waiting);
  }

  check(): void {
    const { merged, waiting } = this;
    const entries = this.entries(0, merged + waiting);
    const weightOf = (part: typeof entries) => part.reduce((sum, { weight }) => sum + weight, 0);
    invariant(merged + waiting <= this.centroids.room, 'the list fits its block');
    invariant(weightOf(entries.slice(0, merged)) === this.mergedWeight, 'the merged weights add up');
    invariant(weightOf(entries.slice(merged)) === this.waitingWeight, 'the waiting weights add up');
    for (const [i, { mean }] of entries.entries()) {
      invariant(mean >= this.least && mean <= this.greatest, 'each mean is between the extremes');
      invariant(i === 0 || i >= merged || entries[i - 1].mean <= mean, 'merged centroids are in order');
    }
  }

  /** @internal */
  entries(first: number, count: number): { mean: number; weight: number }[] {
    const { centroids } = this;
    return Array.from({ length: count }, (_, i) => ({
      mean: centroids.mean(first + i),
      weight: centroids.weight(first + i),
    }));
  }

  /** @internal Throws unless so much more weight can be counted exactly. */
  requireWeight(weight: number): void {
    if (this.size + weight > Number.MAX_SAFE_INTEGER) throw new LimitError('T-Digest: overflow detected');
  }

  /** @internal After this, adding so many values allocates nothing. */
  makeRoom(values: number): void {
    const used = this.merged + this.waiting;
    const limit = Math.max(this.capacity, used + 1);
    const { room } = this.centroids;
    if (room < Math.min(used + values, limit))
      this.centroids.resize(Math.min(Math.max(used + values, room * 2), limit) * CENTROID_BYTES);
  }

  /** @internal Gives back the list's room, if most of it is spare. */
  trim(): void {
    const room = this.merged + this.waiting + FIRST_ROOM;
    if (room * 2 <= this.centroids.room) this.centroids.resize(room * CENTROID_BYTES);
  }

  /** @internal */
  clone(): TDigest {
    const used = this.merged + this.waiting;
    const copy = new TDigest(this, allocatorOf(this.centroids.heap), used + FIRST_ROOM);
    copy.centroids.write(0, this.centroids.slice(0, used * CENTROID_BYTES));
    copy.merged = this.merged;
    copy.waiting = this.waiting;
    copy.mergedWeight = this.mergedWeight;
    copy.waitingWeight = this.waitingWeight;
    copy.merges = this.merges;
    copy.least = this.least;
    copy.greatest = this.greatest;
    return copy;
  }

  /**
   * @internal Neighbours join while their weight w, between the quantiles q1 and q2, keeps to the bound of the scale
   * function k2 at both: w × compression / (2 pi n ln n) <= q (1 - q). So the first and the last value stay alone.
   */
  mergeWaiting(): void {
    if (!this.needsMerging) return;
    const { centroids, size: total } = this;
    const count = this.merged + this.waiting;
    const scale = this.compression / (2 * Math.PI * total * Math.log(total));
    centroids.sort(count);
    let kept = 0;
    let below = 0;
    let mean = centroids.mean(0);
    let weight = centroids.weight(0);
    for (let i = 1; i < count; i++) {
      const nextMean = centroids.mean(i);
      const nextWeight = centroids.weight(i);
      const joined = weight + nextWeight;
      const from = below / total;
      const to = (below + joined) / total;
      if (joined * scale <= from * (1 - from) && joined * scale <= to * (1 - to)) {
        const step = ((nextMean - mean) * nextWeight) / joined;
        const moved = Number.isFinite(step)
          ? mean + step
          : mean * (weight / joined) + nextMean * (nextWeight / joined);
        mean = Math.max(mean, Math.min(moved, nextMean));
        weight = joined;
      } else {
        centroids.set(kept++, mean, weight);
        below += weight;
        mean = nextMean;
        weight = nextWeight;
      }
    }
    centroids.set(kept, mean, weight);
    this.merged = kept + 1;
    this.mergedWeight = total;
    this.waiting = this.waitingWeight = 0;
    this.merges++;
  }

  /** @internal */
  visitBlocks(visit: BlockVisitor): void {
    this.centroids.visitBlocks(visit);
  }

  /** False if there is at most one value. */
  private summarise(): boolean {
    this.mergeWaiting();
    return this.merged > 0;
  }
}

function requireFraction(value: number): number {
  if (value >= 0 && value <= 1) return value;
  throw new RangeError(`A quantile must be from 0 to 1, not ${String(value)}`);
}
