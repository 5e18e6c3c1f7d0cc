/*
 * Sine, cosine and arcsine to about 100 bits, rounded once. The C library that Redis uses nearly always gives
 * the nearest double, while `Math` is often one unit off, and that shows when a distance is stored as a score.
 */

/** Enough terms of the series for angles up to pi. */
const LAST_TERM = 40;
const SPLITTER = 2 ** 27 + 1;

/** A number as the sum of a double and that double's rounding error. */
class DoubleDouble {
  high = 1;
  low = 0;

  times(factor: number): this {
    const product = this.high * factor;
    return this.set(product, productError(this.high, factor) + this.low * factor);
  }

  over(divisor: number): this {
    const quotient = this.high / divisor;
    const remainder = this.high - quotient * divisor - productError(quotient, divisor) + this.low;
    return this.set(quotient, remainder / divisor);
  }

  subtractFromOne(): this {
    const difference = 1 - this.high;
    const taken = 1 - difference;
    return this.set(difference, 1 - (difference + taken) + (taken - this.high) - this.low);
  }

  private set(large: number, small: number): this {
    this.high = large + small;
    this.low = small - (this.high - large);
    return this;
  }
}

function upperHalf(value: number): number {
  const scaled = SPLITTER * value;
  return scaled - (scaled - value);
}

/** What `a * b` loses in rounding, by Dekker's method. */
function productError(a: number, b: number): number {
  const upperA = upperHalf(a);
  const upperB = upperHalf(b);
  const lowerA = a - upperA;
  const lowerB = b - upperB;
  return upperA * upperB - a * b + upperA * lowerB + lowerA * upperB + lowerA * lowerB;
}

/** The Taylor series of cos x if `parity` is 0, or of sin x / x if it is 1. */
function series(x: number, parity: number): DoubleDouble {
  const sum = new DoubleDouble();
  for (let n = LAST_TERM + parity; n > 1; n -= 2)
    sum
      .times(x)
      .times(x)
      .over(n * (n - 1))
      .subtractFromOne();
  return sum;
}

export const ROUNDED_TRIGONOMETRY = {
  sin: (x: number) => series(x, 1).times(x).high,
  cos: (x: number) => series(x, 0).high,
  /** One step of Newton's method from the ordinary result. */
  asin(x: number): number {
    const angle = Math.asin(x);
    const { high, low } = series(angle, 1).times(angle);
    return x === 1 ? angle : angle + (x - high - low) / Math.cos(angle);
  },
};
