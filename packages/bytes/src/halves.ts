// 64-bit arithmetic on pairs of 32-bit integers, for hashes that BigInt would slow down tenfold.

/** The high half of the unsigned product; `Math.imul` gives the low half. */
export function multiplyHigh(a: number, b: number): number {
  const aLow = a & 0xffff;
  const bLow = b & 0xffff;
  const first = (Math.imul(a >>> 16, bLow) + (Math.imul(aLow, bLow) >>> 16)) | 0;
  const second = (Math.imul(aLow, b >>> 16) + (first & 0xffff)) | 0;
  return (Math.imul(a >>> 16, b >>> 16) + (first >>> 16) + (second >>> 16)) | 0;
}

/** The high half of a 64-bit product, modulo 2^64. */
export function productHigh(aHigh: number, aLow: number, bHigh: number, bLow: number): number {
  return (multiplyHigh(aLow, bLow) + Math.imul(aLow, bHigh) + Math.imul(aHigh, bLow)) | 0;
}
