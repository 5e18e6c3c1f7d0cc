// 64-bit arithmetic on pairs of 32-bit integers, for hashes that BigInt would slow down tenfold.

/** The high half of the unsigned product; `Math.imul` gives the low half. */
export function multiplyHigh(a: number, b: number): number {
  // The double product is off by at most 2^10, far too little to reach the high half.
  return (((a >>> 0) * (b >>> 0) - (Math.imul(a, b) >>> 0)) / 2 ** 32 + 0.5) | 0;
}

/** The high half of a 64-bit product, modulo 2^64. */
export function productHigh(aHigh: number, aLow: number, bHigh: number, bLow: number): number {
  return (multiplyHigh(aLow, bLow) + Math.imul(aLow, bHigh) + Math.imul(aHigh, bLow)) | 0;
}
