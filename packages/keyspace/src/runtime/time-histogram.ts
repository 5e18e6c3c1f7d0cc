/** Times are counted in 16ths of a microsecond, up to about two minutes. */
const UNITS_PER_MICROSECOND = 16;
const MAX_UNITS = 0x7fffffff;
/** Each doubling has four buckets, so a percentile is at most a quarter too high. */
const BUCKETS = 32 * 4;

export class TimeHistogram {
  private readonly counts = new Float64Array(BUCKETS);

  add(microseconds: number): void {
    const units = Math.min(microseconds * UNITS_PER_MICROSECOND + 4, MAX_UNITS) | 0;
    const exponent = 31 - Math.clz32(units);
    this.counts[exponent * 4 + ((units >> (exponent - 2)) & 3)]++;
  }

  get count(): number {
    return this.counts.reduce((sum, count) => sum + count, 0);
  }

  /** In microseconds. */
  percentile(rank: number): number {
    let remaining = Math.max(1, (this.count * rank) / 100);
    return upperBound(
      this.counts.findIndex((count) => {
        remaining -= count;
        return remaining <= 0;
      }),
    );
  }

  /** How many took at most each power of two microseconds, leaving out powers that add none. */
  cumulativeCounts(): Map<number, number> {
    const counts = new Map<number, number>();
    let total = 0;
    for (const [bucket, count] of this.counts.entries()) {
      total += count;
      if (count > 0) counts.set(2 ** Math.ceil(Math.log2(Math.max(1, upperBound(bucket)))), total);
    }
    return counts;
  }
}

function upperBound(bucket: number): number {
  return ((5 + (bucket & 3)) * 2 ** ((bucket >> 2) - 2) - 4) / UNITS_PER_MICROSECOND;
}
