import { DoubleDouble } from './double-double';

/** What `Math.LN2` lacks. */
const LN2_ERROR = 2.3190468138462996e-17;
/** Enough terms of the series for exponents up to half of ln 2. */
const LAST_TERM = 24;

/**
 * The natural logarithm of a positive number below 2^1023, to about 100 bits and rounded once. The C library that Redis
 * uses nearly always gives the nearest double, while `Math.log` is often one unit off, and differs between runtimes.
 */
export function roundedLog(x: number): number {
  const power = Math.round(Math.log2(x));
  const mantissa = x / 2 ** power;
  const estimate = Math.log(mantissa);
  // One step of Newton's method: mantissa × e^-estimate - 1 is what the estimate lacks.
  const ratio = new DoubleDouble().set(1);
  for (let n = LAST_TERM; n > 0; n--) ratio.times(-estimate).over(n).plus(1);
  ratio.times(mantissa);
  return new DoubleDouble()
    .set(Math.LN2, LN2_ERROR)
    .times(power)
    .plus(estimate)
    .plus(ratio.high - 1 + ratio.low).high;
}
