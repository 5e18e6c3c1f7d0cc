// 64-bit arithmetic on pairs of 32-bit integers, for hashes that BigInt would slow down tenfold.

/** The high half of the unsigned product; `Math.imul` gives the low half. */
export function multiplyHigh(a: number, b: number): number {
  // By quarters: a double could hold the product well enough, but converting takes longer.
  const cross = (Math.imul(a >>> 16, b & 0xffff) + (Math.imul(a & 0xffff, b & 0xffff) >>> 16)) | 0;
  const other = (Math.imul(a & 0xffff, b >>> 16) + (cross & 0xffff)) | 0;
  return (Math.imul(a >>> 16, b >>> 16) + (cross >>> 16) + (other >>> 16)) | 0;
}

/** The high half of a 64-bit product, modulo 2^64. */
export function productHigh(aHigh: number, aLow: number, bHigh: number, bLow: number): number {
  return (multiplyHigh(aLow, bLow) + Math.imul(aLow, bHigh) + Math.imul(aHigh, bLow)) | 0;
}
