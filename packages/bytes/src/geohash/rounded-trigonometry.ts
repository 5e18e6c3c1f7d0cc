import { DoubleDouble } from '../float/double-double';

/*
 * Sine, cosine and arcsine to about 100 bits, rounded once. The C library that Redis uses nearly always gives
 * the nearest double, while `Math` is often one unit off, and that shows when a distance is stored as a score.
 */

/** Enough terms of the series for angles up to pi. */
const LAST_TERM = 40;

/** The Taylor series of cos x if `parity` is 0, or of sin x / x if it is 1. */
function series(x: number, parity: number): DoubleDouble {
  const sum = new DoubleDouble().set(1);
  for (let n = LAST_TERM + parity; n > 1; n -= 2)
    sum
      .times(x)
      .times(x)
      .over(n * (1 - n))
      .plus(1);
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
