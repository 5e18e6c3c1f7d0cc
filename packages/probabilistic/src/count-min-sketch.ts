import {
  addInt64,
  type BytesLike,
  INT64_MAX,
  type Int64,
  invariant,
  murmur32,
  narrow,
  Slice,
} from '@russet/bytes/internals';
import {
  LimitError,
  MAX_BYTES,
  MAX_COUNTER,
  MAX_DEPTH,
  requireProbability,
  requireSize,
  requireWithin,
} from './memory/limits';
import { type Allocator, allocatorOf, type BlockVisitor, Region } from './memory/region';

export interface SketchSize {
  width: number;
  depth: number;
}

export interface SketchAccuracy {
  /** How much too high a count may be, as a share of the total. */
  error: number;
  /** The chance that it is higher still. */
  probability: number;
}

export const COUNTER_BYTES = 4;

/** Redis takes the logarithms in single precision. */
export function sizeFor({ error, probability }: SketchAccuracy): SketchSize {
  const log = (value: number) => Math.fround(Math.log10(Math.fround(value)));
  return {
    width: Math.ceil(2 / requireProbability('error', error)),
    depth: Math.ceil(Math.fround(log(requireProbability('probability', probability)) / log(0.5))),
  };
}

/** The column of an item in one row of a sketch. */
export function columnOf(item: Slice, row: number, width: number): number {
  return (murmur32(item, row) >>> 0) % (width >>> 0);
}

/**
 * Counts items in fixed space, and may count too high but never too low. An item adds to one counter in each row, and
 * its count is the least of them. Counters stop at 2^32 - 1.
 */
export class CountMinSketch {
  readonly width: number;
  readonly depth: number;
  /** @internal Row after row. */
  counters: Region;
  /** @internal */
  sum: Int64 = 0;

  constructor(options: SketchSize | SketchAccuracy);
  /** @internal */
  constructor(options: SketchSize, allocator: Allocator);
  constructor(options: SketchSize | SketchAccuracy, allocator = allocatorOf()) {
    const { width, depth } = 'error' in options ? sizeFor(options) : options;
    this.width = requireWithin('width', width, 1, MAX_BYTES) | 0;
    this.depth = requireWithin('depth', depth, 1, MAX_DEPTH) | 0;
    const bytes = width * depth * COUNTER_BYTES;
    requireSize(bytes);
    allocator.reserve(bytes);
    this.counters = new Region(allocator.heap, bytes | 0);
  }

  /** Of all increments: a bigint beyond 2^53. It stops at 2^63 - 1. */
  get total(): Int64 {
    return this.sum;
  }

  count(item: BytesLike): number {
    const bytes = Slice.from(item);
    let least = MAX_COUNTER;
    for (let row = 0; row < this.depth; row++)
      least = Math.min(least, this.counters.uint32(this.offsetOf(bytes, row)));
    return least;
  }

  /** Gives the item's new count. */
  add(item: BytesLike, increment: Int64 = 1): number {
    const step = requireWithin('increment', Number(increment), 0, 2 ** 63);
    const bytes = Slice.from(item);
    const { counters } = this;
    let least = MAX_COUNTER;
    for (let row = 0; row < this.depth; row++) {
      const at = this.offsetOf(bytes, row);
      const count = Math.min(counters.uint32(at) + step, MAX_COUNTER);
      counters.setUint32(at, count);
      least = Math.min(least, count);
    }
    this.sum = addInt64(this.sum, increment) ?? INT64_MAX;
    return least;
  }

  /**
   * Replaces the counts with the weighted sum of sketches of the same size, among which this one may be. False, with
   * nothing changed, if a counter would overflow or be negative.
   */
  merge(sources: readonly Readonly<CountMinSketch>[], weights: readonly Int64[] = []): boolean {
    if (!sources.every((source) => this.isSizeOf(source)))
      throw new LimitError('sketches must have the same width and depth');
    const exactWeights = sources.map((_, i) => BigInt(weights[i] ?? 1));
    const total = sources.reduce((sum, source, i) => sum + BigInt(source.total) * exactWeights[i], 0n);
    if (total < 0n || total > INT64_MAX) return false;
    const merged = new Region(this.counters.heap, this.counters.length);
    const isMerged = writeSums(
      merged,
      sources.map(({ counters }) => counters),
      exactWeights,
    );
    (isMerged ? this.counters : merged).free();
    if (!isMerged) return false;
    this.counters = merged;
    this.sum = narrow(total);
    return true;
  }

  /** An item's column in each row. */
  probes(item: BytesLike): number[] {
    return Array.from({ length: this.depth }, (_, row) => columnOf(Slice.from(item), row, this.width));
  }

  check(): void {
    invariant(this.counters.length === this.width * this.depth * COUNTER_BYTES, 'each cell has a counter');
    invariant(this.sum >= 0, 'the total is not negative');
  }

  /** @internal */
  isSizeOf({ width, depth }: SketchSize): boolean {
    return width === this.width && depth === this.depth;
  }

  /** @internal */
  visitBlocks(visit: BlockVisitor): void {
    this.counters.visitBlocks(visit);
  }

  private offsetOf(item: Slice, row: number): number {
    return (row * this.width + columnOf(item, row, this.width)) * COUNTER_BYTES;
  }
}

/** Says whether each sum fits a counter. */
function writeSums(target: Region, sources: Region[], exactWeights: bigint[]): boolean {
  const weights = exactWeights.map(Number);
  const exactSumAt = (at: number) =>
    Number(sources.reduce((sum, source, i) => sum + BigInt(source.uint32(at)) * exactWeights[i], 0n));
  const views = sources.map(({ view }) => view);
  const starts = sources.map(({ start }) => start);
  for (let at = 0; at < target.length; at += COUNTER_BYTES) {
    let sum = 0;
    let magnitude = 0;
    for (let i = 0; i < sources.length; i++) {
      const term = views[i].getUint32(starts[i] + at, true) * weights[i];
      sum += term;
      magnitude += Math.abs(term);
    }
    // Terms too large for a double may still cancel out.
    if (magnitude > Number.MAX_SAFE_INTEGER) sum = exactSumAt(at);
    if (sum < 0 || sum > MAX_COUNTER) return false;
    if (sum !== 0) target.setUint32(at, sum);
  }
  return true;
}
