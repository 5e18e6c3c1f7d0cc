const SPLITTER = 2 ** 27 + 1;

/** A number to about 100 bits, as the sum of the nearest double and that double's error. Changes in place. */
export class DoubleDouble {
  high = 0;
  low = 0;

  /** `large` must be at least as large as `small`. */
  set(large: number, small = 0): this {
    this.high = large + small;
    this.low = small - (this.high - large);
    return this;
  }

  plus(term: number): this {
    return this.set(this.high + term, sumError(this.high, term) + this.low);
  }

  times(factor: number): this {
    return this.set(this.high * factor, productError(this.high, factor) + this.low * factor);
  }

  over(divisor: number): this {
    const quotient = this.high / divisor;
    const remainder = this.high - quotient * divisor - productError(quotient, divisor) + this.low;
    return this.set(quotient, remainder / divisor);
  }
}

/** What `a + b` loses in rounding, by Knuth's method. */
export function sumError(a: number, b: number): number {
  const taken = a + b - a;
  return a - (a + b - taken) + (b - taken);
}

/** The largest power of two that is no more than the size of `value`, by Rump's method. */
export function leadingBitOf(value: number): number {
  const scaled = value * (2 ** 52 + 1);
  return Math.abs(scaled - scaled * (1 - 2 ** -53));
}

function upperHalf(value: number): number {
  const scaled = SPLITTER * value;
  return scaled - (scaled - value);
}

/** What `a * b` loses in rounding, by Dekker's method. */
export function productError(a: number, b: number): number {
  const upperA = upperHalf(a);
  const upperB = upperHalf(b);
  const lowerA = a - upperA;
  const lowerB = b - upperB;
  return upperA * upperB - a * b + upperA * lowerB + lowerA * upperB + lowerA * lowerB;
}
