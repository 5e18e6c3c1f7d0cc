import { readInt32 } from '../byte-order';
import { productHigh } from '../halves';
import type { Slice } from '../slice';

export const INDEX_BITS = 14;
export const HLL_REGISTERS = 1 << INDEX_BITS;
export const MAX_RANK = 64 - INDEX_BITS + 1;

const SEED = 0xadc83b19 | 0;
const M_HIGH = 0xc6a4a793 | 0;
const M_LOW = 0x5bd1e995;

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}

/**
 * What an element offers the sketch: its hash's low 14 bits choose a register, and the rank is one more
 * than the trailing zeros of the rest.
 *
 *     | rank: 1 to 51 | register: 14 bits |
 */
export function observe({ bytes, start, end }: Slice): number {
  // MurmurHash64A. Its `x ^= x >> 47` touches only the low half, as `low ^= high >>> 15`.
  let high = productHigh(0, end - start, M_HIGH, M_LOW);
  let low = Math.imul(end - start, M_LOW) ^ SEED;
  for (let at = start; at < end; at += 8) {
    if (at + 8 <= end) {
      const word = readInt32(bytes, at);
      const mixedHigh = productHigh(readInt32(bytes, at + 4), word, M_HIGH, M_LOW);
      const mixedLow = Math.imul(word, M_LOW) ^ (mixedHigh >>> 15);
      high ^= productHigh(mixedHigh, mixedLow, M_HIGH, M_LOW);
      low ^= Math.imul(mixedLow, M_LOW);
    } else {
      for (let i = 0; i < 4 && at + i < end; i++) low ^= bytes[at + i] << (i * 8);
      for (let i = 0; at + 4 + i < end; i++) high ^= bytes[at + 4 + i] << (i * 8);
    }
    high = productHigh(high, low, M_HIGH, M_LOW);
    low = Math.imul(low, M_LOW);
  }
  low ^= high >>> 15;
  high = productHigh(high, low, M_HIGH, M_LOW);
  low = Math.imul(low, M_LOW) ^ (high >>> 15);
  const rest = low >>> INDEX_BITS;
  const zeros = rest !== 0 ? trailingZeros(rest) : 32 - INDEX_BITS + trailingZeros(high);
  return ((zeros + 1) << INDEX_BITS) | (low & (HLL_REGISTERS - 1));
}
