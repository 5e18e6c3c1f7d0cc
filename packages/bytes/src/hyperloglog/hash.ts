import { readInt32 } from '../byte-order';
import { productHigh } from '../halves';
import { type Slice, wordsOf } from '../slice';
import { int32At } from '../words';

export const INDEX_BITS = 14;
export const HLL_REGISTERS = 1 << INDEX_BITS;
export const MAX_RANK = 64 - INDEX_BITS + 1;

const SEED = 0xadc83b19 | 0;
const M_HIGH = 0xc6a4a793 | 0;
const M_LOW = 0x5bd1e995;

function wordAt(bytes: Uint8Array, words: DataView | undefined, at: number): number {
  return words === undefined ? readInt32(bytes, at) : int32At(words, at);
}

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
  const words = wordsOf(bytes);
  let high = productHigh(0, end - start, M_HIGH, M_LOW);
  let low = Math.imul(end - start, M_LOW) ^ SEED;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const word = wordAt(bytes, words, at);
    const mixedHigh = productHigh(wordAt(bytes, words, at + 4), word, M_HIGH, M_LOW);
    const mixedLow = Math.imul(word, M_LOW) ^ (mixedHigh >>> 15);
    low ^= Math.imul(mixedLow, M_LOW);
    high = productHigh(high ^ productHigh(mixedHigh, mixedLow, M_HIGH, M_LOW), low, M_HIGH, M_LOW);
    low = Math.imul(low, M_LOW);
  }
  if (at < end) {
    let tail = 0;
    const hasWord = at + 4 <= end;
    for (let i = end - 1; i >= (hasWord ? at + 4 : at); i--) tail = (tail << 8) | bytes[i];
    low ^= hasWord ? wordAt(bytes, words, at) : tail;
    high = productHigh(hasWord ? high ^ tail : high, low, M_HIGH, M_LOW);
    low = Math.imul(low, M_LOW);
  }
  low ^= high >>> 15;
  high = productHigh(high, low, M_HIGH, M_LOW);
  low = Math.imul(low, M_LOW) ^ (high >>> 15);
  const rest = low >>> INDEX_BITS;
  // Worked out always, or its first use, one time in 2^18, would make V8 discard the compiled code.
  const manyZeros = 32 - INDEX_BITS + trailingZeros(high);
  const zeros = rest !== 0 ? trailingZeros(rest) : manyZeros;
  return ((zeros + 1) << INDEX_BITS) | (low & (HLL_REGISTERS - 1));
}
