/** In the order of their numbers in a file, from 1. */
export const AGGREGATORS = [
  'min',
  'max',
  'sum',
  'avg',
  'count',
  'first',
  'last',
  'range',
  'std.p',
  'std.s',
  'var.p',
  'var.s',
  'twa',
  'countnan',
  'countall',
] as const;

export type Aggregator = (typeof AGGREGATORS)[number];

/** What can combine the values that several series have at one time. */
export type Reducer = Exclude<Aggregator, 'first' | 'last' | 'twa'>;

export function isReducer(aggregator: Aggregator): aggregator is Reducer {
  return aggregator !== 'first' && aggregator !== 'last' && aggregator !== 'twa';
}

/** Enough about a bucket's values to give every aggregate but the time-weighted one. */
export class Tally {
  /** Of the values that are not NaN. */
  count = 0;
  nans = 0;
  sum = 0;
  squares = 0;
  least = Number.POSITIVE_INFINITY;
  greatest = Number.NEGATIVE_INFINITY;
  first = 0;
  /** It outlives `reset`: an empty bucket repeats it. */
  last = Number.NaN;
  /** Set once the sum of finite values has overflowed. */
  mean: number | undefined = undefined;

  reset(): void {
    this.count = this.nans = this.sum = this.squares = this.first = 0;
    this.least = Number.POSITIVE_INFINITY;
    this.greatest = Number.NEGATIVE_INFINITY;
    this.mean = undefined;
  }

  add(value: number): void {
    if (Number.isNaN(value)) {
      this.nans++;
      return;
    }
    const sum = this.sum + value;
    if (this.count++ === 0) this.first = value;
    else if (!Number.isFinite(sum)) this.addToMean(value);
    this.sum = sum;
    this.squares += value * value;
    if (value < this.least) this.least = value;
    if (value > this.greatest) this.greatest = value;
    this.last = value;
  }

  /** Whether the bucket has a value that concerns this aggregator. */
  hasValuesFor(aggregator: Aggregator): boolean {
    if (aggregator === 'countnan') return this.nans > 0;
    return this.count > 0 || (aggregator === 'countall' && this.nans > 0);
  }

  result(aggregator: Exclude<Aggregator, 'twa'>): number {
    const { count } = this;
    switch (aggregator) {
      case 'sum':
        return this.sum;
      case 'count':
        return count;
      case 'countnan':
        return this.nans;
      case 'countall':
        return count + this.nans;
      case 'last':
        return this.last;
    }
    if (count === 0) return Number.NaN;
    switch (aggregator) {
      case 'avg':
        return this.mean ?? this.sum / count;
      case 'min':
        return this.least;
      case 'max':
        return this.greatest;
      case 'range':
        return this.greatest - this.least;
      case 'first':
        return this.first;
      case 'var.p':
        return this.variance(false);
      case 'var.s':
        return this.variance(true);
      default:
        return Math.sqrt(this.variance(aggregator === 'std.s'));
    }
  }

  private addToMean(value: number): void {
    const { count } = this;
    this.mean = (this.mean ?? this.sum / (count - 1)) * ((count - 1) / count) + value / count;
  }

  /** The order of the operations gives Redis's last digits. */
  private variance(isOfSample: boolean): number {
    const { count, sum, squares } = this;
    if (count === 1) return 0;
    const mean = sum / count;
    const variance = (squares - (2 * sum * sum) / count + mean * mean * count) / count;
    return isOfSample ? (variance * count) / (count - 1) : variance;
  }
}
